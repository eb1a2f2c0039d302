//! What every edit does: lock, preview, pass the gate, and only then save.

use poolctl_base::text;

use crate::cli::args::InputArgs;
use crate::cli::ui::{Outcome, Ui};
use crate::cli::verdict::VerdictArgs;
use crate::ops::edit::{self, Edit, Request};

/// The flags that every edit takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Edit")]
pub struct EditArgs {
    /// Print the plan, and leave the file as it is
    #[arg(long)]
    dry_run: bool,
    /// The release's name [default: poolctl.release in the values]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl EditArgs {
    /// Makes `edit` to `group`, or to the default group.
    pub fn run(&self, group: Option<&String>, edit: Edit, ui: &mut Ui) -> anyhow::Result<Outcome> {
        if self.verdict.gate().deny_risk {
            anyhow::bail!("an edit is not checked for risks: make it, and then run `poolctl plan --deny risk`");
        }
        let request = Request {
            input: self.input.resolve(self.release.as_deref(), ui),
            group: group.cloned(),
            edit,
            shared: Vec::new(),
        };
        let lock = if self.dry_run { None } else { Some(edit::lock(&request)?) };
        let preview = edit::preview(&request, &mut ui.warnings)?;
        let outcome = self.verdict.judge(&preview.plan, ui)?;
        let file = text::visible(&preview.file().name);
        match lock {
            Some(lock) if !outcome.is_flagged() && preview.changes_text() => {
                preview.save(&lock)?;
                ui.say(&format!("wrote {file}"));
            }
            _ => ui.say(&format!("did not change {file}")),
        }
        Ok(outcome)
    }
}
