//! The commands that describe poolctl itself.

use std::path::PathBuf;

use clap::CommandFactory;
use poolctl_base::text;

use crate::cli::Cli;
use crate::cli::ui::{Format, Outcome};
use crate::ops::profiles;
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog;
use crate::report;
use crate::sources::write;

/// List the profiles
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl profiles")]
pub struct Profiles {
    /// Write the embedded templates there, as a start for --templates
    #[arg(long, value_name = "DIR")]
    export_templates: Option<PathBuf>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

impl Profiles {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        if let Some(folder) = &self.export_templates {
            let count = profiles::export_templates(folder)?;
            return Ok(Outcome::exact(format!("wrote {}\n", text::count(count, "template"))));
        }
        Ok(match self.output {
            Format::Text => Outcome::styled(report::profiles::text(&profiles::list())),
            Format::Json => Outcome::exact(report::profiles::json(&profiles::list())),
        })
    }
}

/// Print a JSON Schema of the values, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl schema --profile capi-vsphere > values.schema.json")]
pub struct Schema {
    /// `kubernetes` or `kubernetes-nodes` [default: either]
    #[arg(value_parser = built_in_chart)]
    chart: Option<BuiltInChart>,
    /// Whose values to describe
    #[arg(long, default_value = catalog::DEFAULT)]
    profile: String,
}

impl Schema {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let schema = profiles::schema(&self.profile, self.chart)?;
        Ok(Outcome::exact(serde_json::to_string_pretty(&schema)? + "\n"))
    }
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl completions bash > poolctl.bash")]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "poolctl", &mut script);
        Ok(Outcome::exact(String::from_utf8(script)?))
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl man --output-dir man1")]
pub struct Man {
    /// Write a page for each command there, in place of printing the main one
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

impl Man {
    pub fn run(&self) -> anyhow::Result<Outcome> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let (mut waiting, mut pages) = (vec![root], Vec::new());
        while let Some(command) = waiting.pop() {
            waiting.extend(command.get_subcommands().cloned());
            let (man, mut page) = (clap_mangen::Man::new(command), Vec::new());
            man.render(&mut page)?;
            let Some(folder) = &self.output_dir else { return Ok(Outcome::exact(String::from_utf8(page)?)) };
            pages.push(write::FileChange::write(folder.join(man.get_filename()), page));
        }
        let report = format!("wrote {}\n", text::count(pages.len(), "page"));
        write::commit(pages)?;
        Ok(Outcome::exact(report))
    }
}

fn built_in_chart(name: &str) -> std::result::Result<BuiltInChart, &'static str> {
    BuiltInChart::named(name).ok_or("the built-in charts are kubernetes and kubernetes-nodes")
}
