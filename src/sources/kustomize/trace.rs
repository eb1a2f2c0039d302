//! Which line of which file set each value that kustomize prints.
//!
//! kustomize doesn't say, so this follows its inputs in the order in which it applies them. A
//! value is located at the last input that has the same value in the same field. Only places come
//! from here and never values, so what this cannot follow costs a line number and no more.

use std::collections::HashMap;
use std::path::Path;

use poolctl_base::limits;
use poolctl_base::source::{Mark, SourceKind};
use poolctl_base::yaml::{self, Node, Origin, Value};

use crate::sources::disk::{self, Disk};
use crate::sources::embedded;

/// The length of the hash that ends a generated name, with its dash.
const HASH_LENGTH: usize = 11;

/// One object on its way through the overlays.
struct Traced {
    kind: String,
    namespace: String,
    /// Every name that it has had; the last is the current one.
    names: Vec<String>,
    /// The document that made it, and then each patch, as the part of the object that it sets.
    writers: Vec<Node>,
}

pub fn locate(objects: &mut [Node], kustomization: &Node, folder: &Path, disk: &Disk) {
    let mut traced = Vec::new();
    Tracer { disk, folder, depth: 0 }.follow(kustomization, &mut traced);
    let index: HashMap<[&str; 3], &Traced> =
        traced.iter().map(|one| ([&one.kind, &one.namespace, one.name()], one)).collect();
    for object in objects {
        let (kind, name) = (object.get("kind").text(), object.at("metadata.name").text());
        let unhashed = name.get(..name.len().saturating_sub(HASH_LENGTH)).unwrap_or(name);
        let namespace = object.at("metadata.namespace").text();
        let Some(one) = [name, unhashed].into_iter().find_map(|name| index.get(&[kind, namespace, name]).copied())
        else {
            continue;
        };
        for writer in &one.writers {
            paint(object, writer);
        }
    }
}

/// Locates each value of `node` that `writer` has too.
fn paint(node: &mut Node, writer: &Node) {
    let is_built = node.origin.as_ref().is_none_or(|origin| origin.source.kind == SourceKind::Objects);
    // A map or list stays where it was first written.
    let takes_place = if node.is_collection() { is_built && writer.is_collection() } else { node == writer };
    if takes_place && writer.origin.is_some() {
        node.origin.clone_from(&writer.origin);
    }
    match &mut node.value {
        Value::Map(map) => {
            for (key, written) in writer.entries() {
                map.get_mut(key).into_iter().for_each(|child| paint(child, written));
            }
        }
        Value::List(items) if items.len() == writer.items().len() => {
            items.iter_mut().zip(writer.items()).for_each(|(item, written)| paint(item, written));
        }
        Value::List(items) => {
            for written in writer.items() {
                items.iter_mut().filter(|item| holds(item, written)).take(1).for_each(|item| paint(item, written));
            }
        }
        _ => {}
    }
}

fn holds(node: &Node, part: &Node) -> bool {
    if part.as_map().is_some() { part.entries().all(|(key, child)| holds(node.get(key), child)) } else { node == part }
}

impl Traced {
    fn new(document: Node) -> Self {
        let field = |path| document.at(path).text().to_owned();
        Self {
            kind: field("kind"),
            namespace: field("metadata.namespace"),
            names: vec![field("metadata.name")],
            writers: vec![document],
        }
    }

    fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// An empty name, or a regular expression, may mean any object of the kind.
    fn may_be(&self, kind: &str, name: &str) -> bool {
        let is_pattern = name.is_empty() || name.contains(['*', '+', '|', '[', '(', '^']);
        (kind.is_empty() || kind == self.kind) && (is_pattern || self.names.iter().any(|own| own == name))
    }
}

struct Tracer<'a> {
    disk: &'a Disk,
    folder: &'a Path,
    depth: usize,
}

impl Tracer<'_> {
    /// Applies a kustomization to `traced`, which is empty unless it is a component.
    fn follow(&self, kustomization: &Node, traced: &mut Vec<Traced>) {
        let list = |key| kustomization.get(key).items();
        for resource in [list("resources"), list("bases")].concat() {
            let mut own = Vec::new();
            self.follow_folder(resource.text(), &mut own);
            traced.extend(own.into_iter().chain(self.documents(resource.text()).into_iter().map(Traced::new)));
        }
        for generator in list("configMapGenerator") {
            self.generate(generator, traced);
        }
        for component in list("components") {
            self.follow_folder(component.text(), traced);
        }
        for patch in [list("patchesStrategicMerge"), list("patches"), list("patchesJson6902")].concat() {
            self.patch(&patch, traced);
        }
        let (prefix, suffix) = (kustomization.get("namePrefix").text(), kustomization.get("nameSuffix").text());
        for one in traced {
            one.names.push(format!("{prefix}{}{suffix}", one.name()));
            if let Some(namespace) = kustomization.get("namespace").as_str() {
                namespace.clone_into(&mut one.namespace);
            }
        }
    }

    fn follow_folder(&self, name: &str, traced: &mut Vec<Traced>) {
        let folder = disk::normal(&self.folder.join(name));
        if self.depth < limits::DEPTH
            && let Ok(Some(file)) = super::file_in(&folder, self.disk)
            && let Ok(kustomization) = super::read(&file, self.disk)
        {
            Tracer { folder: &folder, depth: self.depth + 1, ..*self }.follow(&kustomization, traced);
        }
    }

    /// The documents of a file; none for a folder or a URL.
    fn documents(&self, name: &str) -> Vec<Node> {
        let source = self.disk.source(&disk::normal(&self.folder.join(name)), SourceKind::Values);
        let documents = source.and_then(|source| yaml::load(&source, &mut Vec::new())).unwrap_or_default();
        documents.into_iter().map(|document| document.node).collect()
    }

    fn generate(&self, generator: &Node, traced: &mut Vec<Traced>) {
        let mut data = Node::map();
        for literal in generator.get("literals").items() {
            if let Some((key, value)) = literal.text().split_once('=') {
                data.set(key, Node { origin: literal.origin.clone(), ..value.trim_matches(['"', '\'']).into() });
            }
        }
        for file in generator.get("envs").items() {
            let whole = self.text(file.text());
            let mut start = 0;
            for (number, line) in whole.text().split_inclusive('\n').enumerate() {
                let mark = Mark { start, end: start + line.trim_end().len() as u32, line: number as u32 + 1 };
                start += line.len() as u32;
                if let Some((key, value)) = line.trim().split_once('=') {
                    let origin = whole.origin.clone().map(|origin| Origin { value: mark, key: mark, ..origin });
                    data.set(key, Node { origin, ..value.into() });
                }
            }
        }
        for file in generator.get("files").items().iter().map(Node::text) {
            let (key, path) = file.split_once('=').unwrap_or((file.rsplit('/').next().unwrap_or(file), file));
            data.set(key, self.text(path));
        }
        let metadata = Node::from_entries(["name", "namespace"].map(|key| (key, generator.get(key).clone())));
        let writer = Node::from_entries([("kind", "ConfigMap".into()), ("metadata", metadata), ("data", data)]);
        let adds_to_another = matches!(generator.get("behavior").text(), "merge" | "replace");
        match traced.iter_mut().find(|one| one.may_be("ConfigMap", generator.get("name").text())) {
            Some(one) if adds_to_another => one.writers.push(writer),
            _ => traced.push(Traced::new(writer)),
        }
    }

    /// A whole file as one string.
    fn text(&self, name: &str) -> Node {
        let Ok(source) = self.disk.source(&disk::normal(&self.folder.join(name)), SourceKind::Values) else {
            return Node::default();
        };
        let mark = Mark { start: 0, end: source.text.len() as u32, line: 1 };
        Node { value: Value::Str(source.text.clone()), origin: Some(Origin { source, value: mark, key: mark }) }
    }

    fn patch(&self, patch: &Node, traced: &mut [Traced]) {
        let inline = if patch.text().contains('\n') { patch } else { patch.get("patch") };
        let documents = match inline.as_str() {
            Some(_) => embedded::documents(inline).unwrap_or_default(),
            None => self.documents(patch.as_str().unwrap_or(patch.get("path").text())),
        };
        for document in documents {
            let target = patch.get("target");
            let (kind, name) = match target.as_map() {
                Some(_) => (target.get("kind").text(), target.get("name").text()),
                None => (document.get("kind").text(), document.at("metadata.name").text()),
            };
            let writers = match document.as_list() {
                Some(operations) => operations.iter().map(written_by).collect(),
                None => vec![document.clone()],
            };
            for one in traced.iter_mut().filter(|one| one.may_be(kind, name)) {
                one.writers.extend(writers.iter().cloned());
            }
        }
    }
}

/// The part of an object that one operation of a JSON patch sets.
fn written_by(operation: &Node) -> Node {
    let mut part = operation.get("value").clone();
    let steps: Vec<&str> = operation.get("path").text().split('/').skip(1).collect();
    for step in steps.into_iter().rev() {
        part = if step == "-" || step.parse::<usize>().is_ok() {
            vec![part].into()
        } else {
            Node::from_entries([(step.replace("~1", "/").replace("~0", "~"), part)])
        };
    }
    part
}
