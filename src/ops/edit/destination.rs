//! Which document of which file an edit goes to.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::Source;
use poolctl_base::yaml::Node;

use crate::render::profile::model::ProfileRelease;
use crate::sources::gitops;
use crate::values::{self, Layer};

/// The document of a values file that an edit is written to.
pub struct Destination {
    pub file: usize,
    pub document: usize,
    /// The keys that lead to the values within the document.
    pub base: &'static [&'static str],
    /// The values that it is laid over.
    pub beneath: Node,
}

/// A document that gives the release values.
struct Candidate {
    file: usize,
    layer: Layer,
}

/// The last document that has the group `name`, or else that has groups, or else the last of all.
pub fn find(
    sources: &[Arc<Source>],
    release: &ProfileRelease,
    name: &str,
    is_shared: impl Fn(usize) -> bool,
) -> Result<Destination> {
    let mut candidates = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        let layers = gitops::own_layers(source)?;
        let own = layers.into_iter().filter(|layer| applies_to(layer, release));
        candidates.extend(own.map(|layer| Candidate { file, layer }));
    }
    if candidates.is_empty() {
        return Ok(Destination { file: sources.len() - 1, document: 0, base: &[], beneath: Node::map() });
    }
    // A null in place of all the groups hides this one too.
    let decides = |values: &Node| values.has("nodeGroups") && values.get("nodeGroups").is_null();
    let with_group = candidates
        .iter()
        .rposition(|found| found.layer.values.get("nodeGroups").has(name) || decides(&found.layer.values));
    let with_groups = candidates.iter().rposition(|found| found.layer.values.has("nodeGroups"));
    let first = with_group.or(with_groups).unwrap_or(candidates.len() - 1);
    // The plan is of one release, and would not show what the edit does to the others.
    let is_own = |found: &Candidate| found.layer.resource.is_some() || !is_shared(found.file);
    let Some(position) = (first..candidates.len()).find(|position| is_own(&candidates[*position])) else {
        let error = Diagnostic::error(format!("other releases read {} too", sources[candidates[first].file].name));
        return Err(error.help("give this release a values file of its own after that one").into());
    };

    let mut beneath = Node::map();
    for lower in &candidates[..position] {
        values::overlay(&mut beneath, lower.layer.values.clone());
    }
    let Candidate { file, layer } = &candidates[position];
    let Some(place) = layer.place else {
        let error = Diagnostic::error("values in an item of a List, or in a string, cannot be edited");
        return Err(error.help("save the resource as a document of its own").into());
    };
    Ok(Destination { file: *file, document: place.document, base: place.keys, beneath })
}

/// Plain values go to every release, and a resource's only to its own.
fn applies_to(layer: &Layer, release: &ProfileRelease) -> bool {
    let Some(resource) = &layer.resource else { return true };
    let own = release.target.given.resource.as_ref();
    own.is_some_and(|own| own.release == resource.release && own.namespace == resource.namespace)
}
