//! The documents of a file: plain values, and Kubernetes objects.

use std::path::PathBuf;
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::Source;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node, Value};
use poolctl_planner::Release;
use poolctl_planner::k8s::{GroupKind, Object, api_group};

use super::variables::Variables;

/// The lines that `helm get values` prints above the values.
const HELM_HEADINGS: [&str; 2] = ["USER-SUPPLIED VALUES", "COMPUTED VALUES"];

/// One YAML document of the input: values, or an object.
#[derive(Clone)]
pub struct Document {
    pub node: Node,
    /// Its number in a file that was named as values. A list's item and a built object have none.
    pub number: Option<usize>,
    /// The folders that were built on the way to it; none for a document of a file.
    pub folders: Vec<PathBuf>,
    /// The release that applies it, if it was built.
    pub release: Option<Arc<Release>>,
    /// What was substituted in it.
    pub variables: Arc<Variables>,
}

impl Document {
    pub fn is_object(&self) -> bool {
        is_object(&self.node)
    }

    pub fn kind(&self) -> GroupKind<'_> {
        GroupKind::new(api_group(self.node.get("apiVersion").text()), self.node.get("kind").text())
    }

    pub fn name(&self) -> &str {
        self.node.at("metadata.name").text()
    }

    pub fn namespace(&self) -> &str {
        self.node.at("metadata.namespace").text()
    }

    /// It as an object that knows its release.
    pub fn object(&self) -> Object {
        let mut object = Object::parsed(self.node.clone(), "");
        object.release.clone_from(&self.release);
        object
    }

    pub fn spec(&self) -> &Node {
        self.node.get("spec")
    }
}

fn is_object(node: &Node) -> bool {
    node.has("apiVersion") && node.has("kind") && (node.has("metadata") || node.has("items"))
}

/// The documents of a file, with each list's items in its place.
pub fn parse(source: &Arc<Source>, warnings: &mut Warnings) -> Result<Vec<Document>> {
    // For a release with no values, the heading and `null` are not YAML together.
    let bare = HELM_HEADINGS.iter().find_map(|heading| source.text.strip_prefix(heading));
    if bare.is_some_and(|rest| matches!(rest.trim_start_matches(':').trim(), "null" | "{}")) {
        return Ok(Vec::new());
    }
    let mut documents = Vec::new();
    for (number, yaml::Document { mut node, .. }) in yaml::load(source, warnings)?.into_iter().enumerate() {
        if node.is_null() {
            continue;
        }
        if node.as_map().is_none() {
            let error = Diagnostic::error(format!("values must be a map, not {}", node.sort()));
            let help = text::lookalike(node.text()).unwrap_or_else(|| "write `key: value` lines".to_owned());
            return Err(error.at(node.span()).help(help).into());
        }
        node.make_map().retain(|key, value| !(value.is_null() && HELM_HEADINGS.contains(&key.as_str())));
        add(node, Some(number), &mut documents)?;
    }
    Ok(documents)
}

fn add(mut node: Node, number: Option<usize>, documents: &mut Vec<Document>) -> Result<()> {
    let is_list = is_object(&node) && node.get("kind").text().ends_with("List") && !node.get("items").is_empty();
    if !is_list {
        documents.push(Document { node, number, folders: Vec::new(), release: None, variables: Arc::default() });
        return Ok(());
    }
    let Value::List(items) = std::mem::take(node.entry("items")).value else {
        return Err(Diagnostic::error("items must be a list").at(node.span()).into());
    };
    for item in items {
        if !is_object(&item) {
            return Err(Diagnostic::error("an item of a List must be an object").at(item.span()).into());
        }
        add(item, None, documents)?;
    }
    Ok(())
}

/// `node` as a layer of values: a map, whose numbers are floats as Helm's are. `key` is where it stands.
pub fn as_values(node: &Node, key: &str) -> Result<Node> {
    if !node.is_null() && node.as_map().is_none() {
        let error = Diagnostic::error(format!("values must be a map, not {}", node.sort()));
        return Err(error.key(key).at(node.span()).into());
    }
    let mut values = node.clone().floats();
    values.make_map();
    Ok(values)
}
