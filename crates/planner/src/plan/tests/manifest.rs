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

    /// That cluster with only its control plane and a MachineDeployment of two.
    pub fn small() -> Self {
        Self::cluster().with(
            "MachineSet\nMachine\nAWSMachine\nMachinePool\nAWSManagedMachinePool\nMachineDeployment spec>replicas 2",
        )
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

    /// This one in a cluster that runs `version` of `provider`.
    pub fn under(&self, provider: &str, version: &str) -> Self {
        let head = "apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Provider";
        self.and(&format!("{{{head}, metadata: {{name: {provider}}}, providerName: {provider}, version: {version}}}"))
    }

    /// This one with what controllers have made: a MachineSet of two Machines for the workers, from the machine template
    /// `template`, and one Machine for the control plane. All are from 2029.
    pub fn running(&self, template: &str) -> Self {
        let made = |kind: &str, name: &str, label: &str, rest: &str| {
            format!(
                "---\n{{apiVersion: cluster.x-k8s.io/v1beta1, kind: {kind}, {rest}, metadata: {{name: {name}, namespace: team, \
                 creationTimestamp: '2029-06-01T00:00:00Z', labels: {{cluster.x-k8s.io/{label}}}}}}}\n"
            )
        };
        let machine = "spec: {clusterName: farm, version: v1.32.6}, status: {nodeRef: {name: a}}";
        let of_workers = "deployment-name: farm-workers";
        let workers = self.0.iter().find(|object| object.get("kind").text() == "MachineDeployment").unwrap();
        let mut spec = workers.get("spec").clone();
        spec.set("replicas", 2);
        *spec.entry_at("template.spec.infrastructureRef.name") = template.into();
        let stream = [
            made("MachineSet", "made", of_workers, &format!("spec: {}", serde_json::to_string(&spec).unwrap())),
            made("Machine", "one", of_workers, machine),
            made("Machine", "two", of_workers, machine),
            made("Machine", "master", "control-plane-name: farm-masters", machine),
        ];
        self.installed().and(&stream.concat())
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
