//! A builder of snapshots.

use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node, Value};

use crate::Snapshot;
use crate::k8s::{self, Object, Objects, keys};

/// Some objects, to edit and then plan.
#[derive(Clone, Default)]
pub struct Manifest(pub Vec<Node>);

impl Manifest {
    pub fn cluster() -> Self {
        Self::default().and(include_str!("../../../../../testdata/gates/cluster.yaml"))
    }

    pub fn topology() -> Self {
        Self::default().and(include_str!("../../../../../testdata/gates/topology.yaml"))
    }

    /// This one, with the objects of a YAML stream after its own.
    pub fn and(&self, stream: &str) -> Self {
        let objects = k8s::objects(&Source::new("a test", stream, SourceKind::Objects)).unwrap();
        Self(self.0.iter().chain(objects.iter().map(Object::data)).cloned().collect())
    }

    /// Makes edits of the form `KIND[:NAME] PATH YAML`, one a line. The path's steps are joined by `>`.
    /// A path alone removes the field, and a kind alone the object.
    #[track_caller]
    pub fn with(&self, edits: &str) -> Self {
        let mut objects = self.0.clone();
        for edit in edits.lines().map(str::trim).filter(|edit| !edit.is_empty()) {
            let mut words = edit.splitn(3, ' ');
            let selector = words.next().unwrap();
            let (kind, name) = selector.split_once(':').unwrap_or((selector, ""));
            let is_meant = |object: &Node| {
                object.get("kind").text() == kind && ["", object.at("metadata.name").text()].contains(&name)
            };
            let position = objects.iter().position(is_meant).unwrap_or_else(|| panic!("there is no {selector}"));
            match words.next() {
                Some(path) => set(&mut objects[position], path, words.next()),
                None => drop(objects.remove(position)),
            }
        }
        Self(objects)
    }

    /// As a server would return it after Helm installed it as the release `own`.
    pub fn installed(&self) -> Self {
        let mut live = self.clone();
        for object in &mut live.0 {
            object.entry("metadata").set("uid", "1");
            object.entry_at("metadata.annotations").set(keys::RELEASE_NAME, "own");
        }
        live
    }

    pub fn snapshot(&self) -> Snapshot {
        let objects = self.0.iter().map(|data| Object::parsed(data.clone(), "")).collect();
        Snapshot { objects: Objects::new(objects), namespace: "team".to_owned(), ..Snapshot::default() }
    }
}

fn set(node: &mut Node, path: &str, value: Option<&str>) {
    let (step, rest) = path.split_once('>').unwrap_or((path, ""));
    let is_removal = rest.is_empty() && value.is_none();
    let child = match (step.parse::<usize>(), &mut node.value) {
        (Ok(index), Value::List(items)) if is_removal => return drop(items.remove(index)),
        (Ok(index), Value::List(items)) => &mut items[index],
        _ if is_removal => return drop(node.remove(step).expect("the field to remove is there")),
        _ => node.entry(step),
    };
    match value {
        Some(value) if rest.is_empty() => *child = yaml::load_text("", value).unwrap(),
        _ => set(child, rest, value),
    }
}
