//! What is known about each kind: one file in `data/` for each provider.
//!
//! A path there is a [`FieldPath`] pattern from the kind's *body*, which is `spec.template.spec`
//! for a template and `spec` for anything else. `docs/architecture.md` describes the format.

mod config_file;
mod outline;
mod rule;
mod size;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{LazyLock, OnceLock};

pub use config_file::ConfigFile;
use include_dir::{Dir, include_dir};
pub use outline::UnknownField;
use poolctl_base::yaml::{FieldPath, Node};
pub use rule::Rule;
use serde::Deserialize;
pub use size::Size;

use super::Action;
use crate::k8s::{GroupKind, Object};
use crate::version::VersionRange;

/// One provider's file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ProviderFacts {
    /// The repository and version that the facts were checked against.
    #[serde(rename = "source")]
    _source: String,
    /// Its name in `providers:`.
    provider: String,
    /// The versions for which the facts are known to hold.
    #[serde(default, rename = "holdsFor")]
    holds_for: VersionRange,
    kinds: Vec<KindFacts>,
}

/// What is known about one kind of object.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct KindFacts {
    kind: String,
    group: String,
    /// These two are its file's.
    #[serde(skip)]
    pub provider: String,
    #[serde(skip)]
    pub holds_for: VersionRange,
    pub role: Role,
    /// The provider's files in which the rules can be checked.
    #[serde(rename = "checked")]
    _checked: Vec<String>,
    /// What an edit under the same name does. The first rule that fits counts, and without one it is `unknown`.
    pub rules: Vec<Rule>,
    /// What an edit of a template's `spec.template.metadata` does, if it is no `update`.
    pub metadata: Option<Action>,
    pub metadata_versions: VersionRange,
    /// What the schema or a webhook fills in, by path.
    pub defaults: Node,
    /// What controllers write. It is no change that only a live object has it.
    pub filled: Vec<String>,
    /// Where an empty map is a choice, as in KubeVirt's `bridge: {}`.
    pub empty_maps: Vec<String>,
    /// Where an empty list is one, as a controller tells it from a list that is left out.
    pub empty_lists: Vec<String>,
    /// Fields of a template that stand outside its body and touch no running machine, by their whole path.
    pub ignored: Vec<String>,
    pub secrets: Vec<String>,
    pub config_file: Option<ConfigFile>,
    pub reads: Vec<ReadObject>,
    pub size: size::Measures,
    /// The names of the body's fields, for a kind that has one layout.
    fields: Node,
    /// For a kind whose layout differs between API versions.
    pub versions: BTreeMap<String, Layout>,
    pub refuses_skipped_minor: bool,
    /// The fields of a cluster that its MachinePools inherit. The rules hold only where it has no such pool.
    pub reaches_pools: Vec<String>,
    /// The rest is for the infrastructure of a MachinePool: its bounds, and what it does when the pool changes.
    pub bounds: Option<Bounds>,
    pub on_version: Option<Action>,
    pub on_bootstrap_name: Option<Action>,
    pub on_bootstrap_edit: Option<Action>,
    pub on_failure_domains: Option<Action>,
}

/// The part that a kind plays in a cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// One of Cluster API's own kinds.
    #[default]
    Core,
    MachineTemplate,
    Machine,
    MachinePool,
    Bootstrap,
    ControlPlane,
    /// A control plane that owns no machines.
    HostedControlPlane,
    Cluster,
    /// No edit or removal of it touches a machine.
    Harmless,
}

/// The fields of a kind in one API version.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub fields: Node,
    /// Each path of this version, in order, and where the other facts expect it.
    pub moves: Node,
    /// The fields of other versions that a conversion to this one leaves out.
    pub drops: Vec<String>,
}

/// Another object whose contents reach the machines.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadObject {
    pub kind: String,
    pub group: String,
    /// The fields that have its name, and the one key of it that is read.
    pub name: String,
    pub key: Option<String>,
    /// What an edit of that object does.
    pub action: Action,
}

/// The fields that have the fewest and the most machines.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub min: String,
    pub max: String,
}

/// A file of `data/`, which is parsed when one of its kinds is first asked for.
struct FactsFile {
    text: &'static str,
    facts: OnceLock<ProviderFacts>,
}

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/facts/data");

static FILES: LazyLock<Vec<FactsFile>> = LazyLock::new(|| {
    let texts = DATA.files().filter_map(include_dir::File::contents_utf8);
    texts.map(|text| FactsFile { text, facts: OnceLock::new() }).collect()
});

/// Found by the line that opens each kind, so that a run parses only the files that it needs.
static FILE_OF_KIND: LazyLock<HashMap<&str, &FactsFile>> = LazyLock::new(|| {
    let mut index = HashMap::new();
    for file in FILES.iter() {
        for line in file.text.lines() {
            if let Some(rest) = line.strip_prefix("  - kind: ").or(line.strip_prefix("  - {kind: ")) {
                index.insert(rest.split(',').next().unwrap_or(rest), file);
            }
        }
    }
    index
});

/// The outline of the spec of any template.
static AROUND_A_BODY: LazyLock<Node> =
    LazyLock::new(|| serde_yaml::from_str("{template: {spec, metadata: {labels, annotations}}}").expect("a constant"));

impl KindFacts {
    /// Whether `path`, from the object's root, leads to a field of the body that no API version has.
    pub fn lacks(&self, path: &FieldPath) -> bool {
        let Some(field) = path.after(body_path(&self.kind)) else { return false };
        if self.versions.is_empty() {
            return !outline::has(&self.fields, field);
        }
        !self.versions.values().any(|layout| outline::has(&layout.fields, field))
    }
}

impl FactsFile {
    fn kinds(&self) -> &[KindFacts] {
        let read = || {
            let mut file: ProviderFacts = serde_yaml::from_str(self.text).expect("a test reads every file of facts");
            for kind in &mut file.kinds {
                (kind.provider, kind.holds_for) = (file.provider.clone(), file.holds_for);
            }
            file
        };
        &self.facts.get_or_init(read).kinds
    }
}

/// The names of the providers that there are facts about, in order.
pub fn providers() -> impl Iterator<Item = &'static str> {
    let names = FILES.iter().filter_map(|file| file.text.lines().find_map(|line| line.strip_prefix("provider: ")));
    names.collect::<BTreeSet<_>>().into_iter()
}

/// The facts about a kind, if there are any.
pub fn of(kind: GroupKind<'_>) -> Option<&'static KindFacts> {
    FILE_OF_KIND.get(kind.kind)?.kinds().iter().find(|facts| facts.kind == kind.kind && facts.group == kind.group)
}

/// Whether a change to `object` can cost a machine.
pub fn bears_on_machines(object: &Object) -> bool {
    object.is_of_cluster_api() || of(object.group_kind()).is_some()
}

/// How to read the configuration file that templates of a kind hold, if they hold one.
pub fn config_file(kind: GroupKind<'_>) -> Option<&'static ConfigFile> {
    of(kind)?.config_file.as_ref()
}

/// The fields of `object` that its API version doesn't have; none if that version is not known.
pub fn unknown_fields(object: &Object) -> Option<Vec<UnknownField>> {
    let mut found = Vec::new();
    let Some(facts) = of(object.group_kind()) else { return Some(found) };
    let outline = match facts.versions.get(object.version()) {
        Some(layout) => &layout.fields,
        None if facts.versions.is_empty() || object.version().is_empty() => &facts.fields,
        None => return None,
    };
    let body = body_path(&object.kind);
    if object.kind.ends_with("Template") && facts.role != Role::Harmless {
        outline::unknown_fields(object.at("spec"), &AROUND_A_BODY, &FieldPath::of("spec"), &mut found);
        found.retain(|unknown| !facts.ignored.iter().any(|pattern| unknown.path.is_within(pattern)));
    }
    outline::unknown_fields(object.at(body), outline, &FieldPath::of(body), &mut found);
    Some(found)
}

/// Whether the API version of `object` has no place for the field at `path`, which another version has.
pub fn is_dropped(object: &Object, path: &FieldPath) -> bool {
    let Some(layout) = of(object.group_kind()).and_then(|facts| facts.versions.get(object.version())) else {
        return false;
    };
    let Some(field) = path.after(body_path(&object.kind)) else { return false };
    layout.drops.iter().any(|pattern| FieldPath::from(field).is_within(pattern))
}

/// Where the paths of a kind's facts start.
pub fn body_path(kind: &str) -> &'static str {
    if kind.ends_with("Template") { "spec.template.spec" } else { "spec" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_read_and_no_kind_is_described_twice() {
        let kinds: Vec<&KindFacts> = FILES.iter().flat_map(FactsFile::kinds).collect();
        assert!(kinds.len() >= FILES.len());
        for facts in kinds {
            let found = of(GroupKind::new(&facts.group, &facts.kind));
            assert!(found.is_some_and(|found| std::ptr::eq(found, facts)), "{}", facts.kind);
        }
    }
}
