//! EKS Anywhere's rules, which `rules.yaml` holds and explains.

use std::sync::LazyLock;

use poolctl_base::yaml::FieldPath;
use poolctl_base::yaml::diff::FieldChange;
use serde::Deserialize;

use super::group::{GroupRole, MachineGroup};
use crate::Action;

static RULES: LazyLock<Vec<FileRule>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("rules.yaml")).expect("a test reads the rules"));

/// What an edit of some fields of a cluster file does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileRule {
    fields: Vec<String>,
    of: Option<Vec<GroupRole>>,
    providers: Option<Vec<String>>,
    when: Option<When>,
    pub action: Action,
    pub why: Option<String>,
}

/// The sort of edit that a rule is limited to.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum When {
    Added,
    Lost,
    SameConfig,
}

/// The rule for a change within the part `part` of a group's settings.
pub fn find(
    part: &str,
    change: &FieldChange,
    old: &MachineGroup<'_>,
    new: &MachineGroup<'_>,
) -> Option<&'static FileRule> {
    let field = FieldPath::of(part).join(&change.path);
    let holds = |condition| match condition {
        When::Added => change.old.is_empty(),
        When::Lost => is_lost(change),
        When::SameConfig => old.machine_config() == new.machine_config(),
    };
    RULES.iter().find(|rule| {
        rule.fields.iter().any(|pattern| field.is_within(pattern))
            && rule.of.as_ref().is_none_or(|roles| roles.contains(&new.role))
            && rule.providers.as_ref().is_none_or(|providers| providers.iter().any(|name| name == new.provider()))
            && rule.when.is_none_or(holds)
    })
}

fn is_lost(change: &FieldChange) -> bool {
    let is_cut_short = change.new.as_list().is_some_and(|rest| change.old.items().starts_with(rest));
    change.new.is_empty() || change.new.as_str() == Some("") || is_cut_short
}
