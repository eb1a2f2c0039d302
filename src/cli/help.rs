//! The first page of `--help`, which lists the commands by the job that they do.

use std::fmt::Write;

use clap::CommandFactory;

use super::Cli;

/// Each job, with its commands in the order in which people need them.
const JOBS: [(&str, &[&str]); 5] = [
    ("Check a change", &["plan", "approve", "post-render", "guard", "parity"]),
    ("Render", &["template", "generate", "values"]),
    ("Look at running clusters", &["status", "serve", "state", "import"]),
    ("Change pools", &["groups", "nodes", "split", "adopt"]),
    ("Set up", &["init", "profiles", "schema", "completions", "man", "helm-plugins"]),
];

/// The whole command line. clap has no headings for commands, so the list is written here.
pub fn command() -> clap::Command {
    let root = Cli::command();
    let mut described = root.clone();
    described.build();
    let (heading, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = root.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or_default();
    // The list has no empty line, as that ends it for programs that read help.
    let mut list = format!("{heading}Commands:{heading:#}\n");
    for (job, names) in JOBS {
        let _ = writeln!(list, " {heading}{job}{heading:#}");
        for command in names.iter().filter_map(|name| described.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            let _ = writeln!(list, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    let options = format!("{heading}Options:{heading:#}");
    root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{options}\n{{options}}{{after-help}}"
    ))
}

#[test]
fn every_command_is_listed_under_one_job_on_a_line_that_fits() {
    let help = command().render_help().to_string();
    for subcommand in Cli::command().get_subcommands() {
        let start = format!("  {} ", subcommand.get_name());
        let lines: Vec<&str> = help.lines().filter(|line| line.starts_with(&start)).collect();
        assert_eq!(lines.len(), 1, "add{start}to JOBS in src/cli/help.rs");
        assert!(lines[0].len() <= 100, "too long: {}", lines[0]);
    }
}
