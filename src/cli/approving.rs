//! The command that would approve what a gate has denied.

use poolctl_base::text;
use poolctl_base::yaml::go;

use crate::ops::plan::{Plan, PlanRow};

/// The flags of `plan` that say nothing about its sides: with a value, and without.
const DROPPED: [&str; 6] = ["--deny", "--max-replaced", "--approve", "--output", "-o", "--workload-kubeconfig"];
const DROPPED_SWITCHES: [&str; 4] = ["--allow-unknown", "--changed-only", "--verbose", "-v"];

/// `poolctl approve` for `rows`, with the `arguments` that follow `poolctl plan`.
pub fn command(arguments: impl IntoIterator<Item = String>, plan: &Plan, rows: &[&PlanRow]) -> String {
    let mut words = vec!["poolctl".to_owned(), "approve".to_owned()];
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let (flag, value) = match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with('-') => (flag, Some(value.to_owned())),
            _ => (argument.as_str(), None),
        };
        if DROPPED.contains(&flag) {
            value.or_else(|| arguments.next());
        } else if flag == "--var" || (flag.starts_with("--set") && flag != "--set-file") {
            let setting = value.or_else(|| arguments.next()).unwrap_or_default();
            words.extend([flag.to_owned(), without_secret(setting, plan)]);
        } else if !DROPPED_SWITCHES.contains(&flag) {
            words.push(argument);
        }
    }
    for row in rows {
        words.extend(["--pool".to_owned(), plan.name_of(row)]);
    }
    words.extend(["--reason".to_owned(), "WHY".to_owned()]);
    text::join(words.iter().map(|word| text::shell_word(word)), " ")
}

/// A setting may be a secret, so its value is repeated only if the plan shows it anyway.
fn without_secret(setting: String, plan: &Plan) -> String {
    let (key, value) = setting.split_once('=').unwrap_or_default();
    let mut causes = plan.rows.iter().flat_map(|row| &row.causes);
    if causes.any(|cause| cause.key == key && go::print(&cause.to) == value) { setting } else { format!("{key}=VALUE") }
}
