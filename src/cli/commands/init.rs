//! `poolctl init`

use poolctl_base::text;

use crate::cli::ui::{Outcome, Ui};
use crate::ops::init;

/// Find where Flux or Argo CD starts in this repository, and write a poolctl.yaml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  poolctl init --pull")]
pub struct Args {
    /// Fetch the charts that resources name, and list those without machines as unrelated
    #[arg(long)]
    pull: bool,
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let found = init::run(args.pull, &mut ui.warnings)?;
    let mut lines = vec![format!("wrote {}", found.file.display())];
    lines.extend(
        found.starts.iter().map(|folder| format!("starts from {}", std::path::Path::new(".").join(folder).display())),
    );
    lines.extend(
        found
            .unrelated
            .iter()
            .map(|chart| format!("unrelated: the chart {}, which renders no machines", text::brief(chart))),
    );
    if found.has_contexts {
        lines.push(
            "each `context` is named after its folder: before --live, make it that of your kubeconfig".to_owned(),
        );
    }
    if !found.unread.is_empty() {
        lines.push(format!(
            "unread: {}; a change to one is unknown until it is settled",
            text::count(found.unread.len(), "input")
        ));
    }
    let mut next = "next: poolctl plan --from-ref HEAD".to_owned();
    if found.file.components().count() > 1 {
        next += &format!(" --config {}", found.file.display());
    }
    lines.push(next + if args.pull { " --pull" } else { "" });
    ui.warnings.extend(found.unread);
    Ok(Outcome::styled(text::visible(&(lines.join("\n") + "\n")).into_owned()))
}
