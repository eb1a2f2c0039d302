//! Helm's values: files and flags layered into one tree for each release.

pub mod edit;
mod resource;
mod set;
mod unresolved;

use indexmap::IndexMap;
use poolctl_base::diagnostic::{self, Result};
use poolctl_base::yaml::Node;
pub use poolctl_base::yaml::overlay;
use poolctl_chart::HelmVersion;
pub use resource::{ChartFiles, ChartView, Resource};
pub use set::{ReadFile, SetFlag, SetKind};
pub use unresolved::Unresolved;

/// The values of one release, as the user gave them.
#[derive(Clone, Debug)]
pub struct Given {
    pub values: Node,
    /// The GitOps resource that held them, if one did.
    pub resource: Option<Resource>,
    /// The values without the later documents of each file, if that makes a difference. Helm 3 reads only the first.
    pub in_helm_3: Option<Node>,
}

impl Given {
    pub fn new(values: Node, resource: Option<Resource>) -> Self {
        Self { values, resource, in_helm_3: None }
    }

    /// The values as that version of Helm reads their files.
    pub fn under(self, helm: Option<HelmVersion>) -> Self {
        match self.in_helm_3 {
            Some(values) if helm == Some(HelmVersion::V3_19) => Self::new(values, self.resource),
            _ => self,
        }
    }
}

/// One document of a values file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub values: Node,
    pub resource: Option<Resource>,
    /// An item of a list has no place of its own, and cannot be edited.
    pub place: Option<LayerPlace>,
}

/// Where in its file a layer's values stand.
#[derive(Clone, Copy, Debug)]
pub struct LayerPlace {
    pub document: usize,
    /// The keys that lead to the values within the document.
    pub keys: &'static [&'static str],
}

/// Merges `layers` in order and then `flags` in Helm's order. Each resource is a release of its
/// own, and plain layers go to all of them.
pub fn merge(layers: Vec<Layer>, flags: &[SetFlag], read_file: &ReadFile<'_>) -> Result<Vec<Given>> {
    let is_later = |layer: &Layer| layer.resource.is_none() && layer.place.is_some_and(|place| place.document > 0);
    let resources = layers.iter().filter_map(|layer| layer.resource.as_ref());
    let with_later: Vec<_> = resources.filter(|one| one.in_helm_3.is_some()).map(Resource::identity).collect();
    if with_later.is_empty() && !layers.iter().any(is_later) {
        return merge_all(layers, flags, read_file);
    }
    let mut first_documents: Vec<Layer> = layers.iter().filter(|layer| !is_later(layer)).cloned().collect();
    for Layer { values, resource, .. } in &mut first_documents {
        if let Some(resource) = resource.as_ref().filter(|resource| with_later.contains(&resource.identity())) {
            *values = resource.in_helm_3.clone().unwrap_or_else(Node::map);
        }
    }
    let mut releases = merge_all(layers, flags, read_file)?;
    for (given, first) in releases.iter_mut().zip(merge_all(first_documents, flags, read_file)?) {
        given.in_helm_3 = Some(first.values).filter(|values| *values != given.values);
    }
    Ok(releases)
}

fn merge_all(layers: Vec<Layer>, flags: &[SetFlag], read_file: &ReadFile<'_>) -> Result<Vec<Given>> {
    let mut plain = Node::map();
    let mut releases: IndexMap<(String, String), Given> = IndexMap::new();
    for Layer { values, resource, .. } in layers {
        let Some(resource) = resource else {
            releases.values_mut().for_each(|given| overlay(&mut given.values, values.clone()));
            overlay(&mut plain, values);
            continue;
        };
        let given = releases.entry(resource.identity()).or_insert_with(|| Given::new(plain.clone(), None));
        overlay(&mut given.values, values);
        match &mut given.resource {
            Some(earlier) => earlier.absorb(resource),
            None => given.resource = Some(resource),
        }
    }
    let mut releases: Vec<Given> = releases.into_values().collect();
    if releases.is_empty() {
        releases.push(Given::new(plain, None));
    }
    let mut flags: Vec<&SetFlag> = flags.iter().collect();
    flags.sort_by_key(|flag| flag.kind);
    for given in &mut releases {
        let mut padding = 0;
        let applied = flags.iter().map(|flag| flag.apply(&mut given.values, read_file, &mut padding));
        diagnostic::all(applied)?;
    }
    Ok(releases)
}

/// Fills in what `values` leaves out. A null stays, so that the default is gone.
pub fn fill_defaults(values: &mut Node, defaults: &Node) {
    let Some(map) = values.as_map_mut() else { return };
    for (key, default) in defaults.entries() {
        match map.get_mut(key) {
            Some(given) => fill_defaults(given, default),
            None => drop(map.insert(key.to_owned(), default.clone())),
        }
    }
}

/// Drops the nulls that deleted a default, as Helm does before it shows values.
pub fn drop_deleted(values: &mut Node, defaults: &Node) {
    for (key, default) in defaults.entries() {
        match values.get_mut(key) {
            Some(given) if given.is_null() => drop(values.remove(key)),
            Some(given) => drop_deleted(given, default),
            None => {}
        }
    }
}

/// The files that `--set-file` flags name.
pub fn files_read_by(flags: &[SetFlag]) -> Vec<std::path::PathBuf> {
    let files = std::cell::RefCell::new(Vec::new());
    let record = |name: &str| {
        files.borrow_mut().push(name.into());
        Ok(String::new())
    };
    // A faulty flag is reported where the values are read.
    let _ = merge(Vec::new(), flags, &record);
    files.into_inner()
}
