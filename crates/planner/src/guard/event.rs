//! What costs machines, and is more than the edit of one field.

use poolctl_base::yaml::Node;

use super::scope::Part;
use super::{optional, quoted};
use crate::k8s::keys;
use poolctl_base::text;

/// Something that happens to a [`Part`].
pub enum Event {
    Removed,
    ScaledToZero,
    /// The selector no longer picks the machines that there are, so a new set is made.
    NewSelector,
    /// A pause or `OnDelete` ends, so that machines that are out of date go.
    Resumed,
    /// The metadata at this path gains the annotation that has every machine remediated.
    Remediated(&'static str),
    /// An entry of a topology no longer holds its version back.
    UpgradeReleased,
    /// A class's patches say something else, whatever their names.
    PatchesEdited,
    TemplateEdited,
    /// The map at `path` has an edit under a key that is not `known`, as one of a later release may be.
    UnknownField {
        path: String,
        known: Vec<&'static str>,
    },
}

/// Where a strategy's type stands in either API version.
const STRATEGIES: [&str; 2] = ["strategy.type", "rollout.strategy.type"];
const HOLDS: [&str; 2] = [keys::DEFER_UPGRADE, keys::HOLD_UPGRADES];
const PATCH_FIELDS: [&str; 3] = ["enabledIf", "definitions", "external"];
/// Cluster API's webhook puts these in the selector and on the machines.
const IMPLIED_LABELS: [&str; 2] = [keys::CLUSTER_NAME, keys::DEPLOYMENT_NAME];

fn cel_list<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> String {
    format!("[{}]", text::join(words.into_iter().map(|word| quoted(word)), ", "))
}

/// The CEL for whether the part `side` replaces a machine only once someone deletes it.
pub fn cel_waits_for_deletion(side: &str) -> String {
    let [first, second] = STRATEGIES.map(optional);
    format!("{side}{first}.or({side}{second}).orValue('') == 'OnDelete'")
}

pub fn waits_for_deletion(part: &Node) -> bool {
    STRATEGIES.iter().any(|path| part.at(path).text() == "OnDelete")
}

impl Event {
    /// What follows the part's name in the words for a write.
    pub fn words(&self) -> String {
        match self {
            Self::Removed => " removed".to_owned(),
            Self::ScaledToZero => ".replicas to 0".to_owned(),
            Self::NewSelector => ".selector replaced".to_owned(),
            Self::Resumed => " resumed".to_owned(),
            Self::Remediated(metadata) => format!(".{metadata} asks for remediation"),
            Self::UpgradeReleased => " released to upgrade".to_owned(),
            Self::PatchesEdited => ".patches".to_owned(),
            Self::TemplateEdited => ".template.spec".to_owned(),
            Self::UnknownField { path, .. } => format!(".{path}.*"),
        }
    }

    /// Whether its words leave out values that a reviewer has seen.
    pub fn is_private(&self) -> bool {
        matches!(self, Self::PatchesEdited | Self::TemplateEdited | Self::UnknownField { .. } | Self::NewSelector)
    }

    /// The CEL for whether it happens to the part `p`.
    pub fn cel(&self) -> String {
        let ends = |holds: &dyn Fn(&str) -> String| format!("({}) && !({})", holds("p.old"), holds("p.new"));
        let starts = |holds: &dyn Fn(&str) -> String| format!("!({}) && ({})", holds("p.old"), holds("p.new"));
        match self {
            Self::Removed => "true".to_owned(),
            Self::ScaledToZero => starts(&|side| format!("{side}.?replicas.orValue(1) == 0")),
            Self::NewSelector => format!(
                "p.old.?selector.?matchExpressions.orValue([]) != p.new.?selector.?matchExpressions.orValue([])\n  \
                 || p.new.?selector.?matchLabels.orValue({{}}).exists(k, !(k in {})\n    \
                 && p.old.?template.?metadata.?labels[?k] != p.new.selector.matchLabels[?k]\n    \
                 && p.old.?selector.?matchLabels[?k] != p.new.selector.matchLabels[?k])",
                cel_list(&IMPLIED_LABELS)
            ),
            Self::Resumed => ends(&|side| format!("{side}.?paused.orValue(false) || {}", cel_waits_for_deletion(side))),
            Self::Remediated(metadata) => starts(&|side| {
                format!("'{}' in {side}{}.?annotations.orValue({{}})", keys::REMEDIATE, optional(metadata))
            }),
            Self::UpgradeReleased => ends(&|side| {
                format!("{side}.?metadata.?annotations.orValue({{}}).exists(k, k in {})", cel_list(&HOLDS))
            }),
            Self::PatchesEdited => {
                let said = |side: &str| {
                    format!("{side}.?patches.orValue([]).map(x, {}.map(k, x[?k]))", cel_list(&PATCH_FIELDS))
                };
                format!("{}\n  != {}", said("p.old"), said("p.new"))
            }
            Self::TemplateEdited => "p.old.?template.?spec != p.new.?template.?spec".to_owned(),
            Self::UnknownField { path, known } => {
                let (map, known) = (optional(path), cel_list(known));
                format!(
                    "[p.old, p.new].exists(s, s{map}.orValue({{}}).exists(k,\n  !(k in {known})\n  && p.old{map}[?k] != p.new{map}[?k]))"
                )
            }
        }
    }

    /// The same test. `is_converted` says that both sides were put in v1beta1's layout.
    pub fn happens_to(&self, Part { old, new, .. }: &Part<'_>, is_converted: bool) -> bool {
        let ends = |holds: &dyn Fn(&Node) -> bool| holds(old) && !holds(new);
        let starts = |holds: &dyn Fn(&Node) -> bool| !holds(old) && holds(new);
        match self {
            Self::Removed => true,
            Self::ScaledToZero => starts(&|side| side.get("replicas").as_i64() == Some(0)),
            Self::NewSelector => {
                let had = |key: &str, value: &Node| {
                    ["template.metadata.labels", "selector.matchLabels"]
                        .iter()
                        .any(|path| old.at(path).get(key) == value)
                };
                let mut wanted = new.at("selector.matchLabels").entries();
                old.at("selector.matchExpressions").items() != new.at("selector.matchExpressions").items()
                    || wanted.any(|(key, value)| !IMPLIED_LABELS.contains(&key) && !had(key, value))
            }
            Self::Resumed => ends(&|side| side.get("paused").as_bool() == Some(true) || waits_for_deletion(side)),
            Self::Remediated(metadata) => starts(&|side| side.at(metadata).get("annotations").has(keys::REMEDIATE)),
            Self::UpgradeReleased => ends(&|side| HOLDS.iter().any(|key| side.at("metadata.annotations").has(key))),
            Self::PatchesEdited => {
                let said = |side: &Node| -> Vec<_> {
                    side.get("patches")
                        .items()
                        .iter()
                        .map(|patch| PATCH_FIELDS.map(|key| patch.get(key).clone()))
                        .collect()
                };
                said(old) != said(new)
            }
            Self::TemplateEdited => old.at("template.spec") != new.at("template.spec"),
            Self::UnknownField { path, known } => {
                let (old, new) = (old.at(path), new.at(path));
                let mut keys = old.entries().chain(new.entries()).map(|(key, _)| key);
                !is_converted && keys.any(|key| !known.contains(&key) && old.get(key) != new.get(key))
            }
        }
    }
}
