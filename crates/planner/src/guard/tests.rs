//! The words for a write. What a server makes of the policies is in the system tests.

use poolctl_base::yaml::{self, FieldPath, Node};

use super::*;
use crate::Snapshot;
use crate::k8s::{Object, Objects};
use crate::secrets::Secrets;

const LIVE: &str = "uid: '1', generation: 4";

fn object(kind: &str, version: &str, metadata: &str, spec: &str) -> String {
    let group = if kind == "KubeadmControlPlane" { "controlplane.cluster.x-k8s.io" } else { "cluster.x-k8s.io" };
    format!("{{apiVersion: {group}/{version}, kind: {kind}, metadata: {{name: a, {metadata}}}, spec: {{{spec}}}}}")
}

/// The words for each write, after the object's name.
fn words(old: &[&str], new: &[&str]) -> Vec<String> {
    let [old, new] = [old, new].map(|texts| {
        let objects = texts.iter().map(|text| Object::parsed(yaml::load_text("", text).unwrap(), ""));
        Snapshot { objects: Objects::new(objects.collect()), ..Snapshot::default() }
    });
    let has_secret = |object: &Object, path: &FieldPath, value: &Node| {
        !Secrets::of(object.group_kind()).find(path, value).is_empty()
    };
    let writes = writes(&old, &new, [], true, &has_secret);
    writes.iter().map(|write| write.words.split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn a_private_field_has_its_values_only_if_they_are_plain() {
    let plane = |metadata, config: &str| {
        object("KubeadmControlPlane", "v1beta2", metadata, &format!("kubeadmConfigSpec: {{{config}}}"))
    };
    let edit = |metadata, config| words(&[&plane(metadata, "")], &[&plane("", config)]);
    assert_eq!(edit("", "ntp: {servers: [a, b]}"), [r#"spec.kubeadmConfigSpec.ntp.servers (unset) -> ["a", "b"]"#]);
    assert_eq!(edit("", "ntp: {servers: [$HOST]}"), ["spec.kubeadmConfigSpec.ntp.servers"]);
    assert_eq!(edit("", "preKubeadmCommands: [login]"), ["spec.kubeadmConfigSpec.preKubeadmCommands"]);
    assert_eq!(edit(LIVE, "preKubeadmCommands: [login]"), ["spec.kubeadmConfigSpec.preKubeadmCommands (generation 4)"]);
    assert_eq!(edit("", "laterField: 1"), ["spec.kubeadmConfigSpec.*"]);
    assert_eq!(edit("", "format: cloud-config, files: [], clusterConfiguration: {dns: {imageTag: v1}}"), [""; 0]);
}

#[test]
fn two_api_versions_are_compared_by_their_meaning() {
    let plane = |version, spec: &str, flags: &str| {
        let spec =
            format!("{spec}, kubeadmConfigSpec: {{clusterConfiguration: {{scheduler: {{extraArgs: {flags}}}}}}}");
        object("KubeadmControlPlane", version, "", &spec)
    };
    let old = plane("v1beta1", "version: 1.33.1", "{a: x, b: z}");
    let new = |version, flags| words(&[&old], &[&plane("v1beta2", version, flags)]);
    assert_eq!(
        new("version: v1.33.2", "[{name: a, value: x}, {name: b, value: z}]"),
        ["spec.version v1.33.1 -> v1.33.2"]
    );
    assert_eq!(
        new("version: v1.33.1", "[{name: b, value: z}, {name: a, value: x}]"),
        ["spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs"]
    );
}

#[test]
fn the_defaults_that_a_live_cluster_has_are_no_part_of_a_write() {
    let class =
        object("ClusterClass", "v1beta1", "", "variables: [{name: pods, schema: {openAPIV3Schema: {default: 110}}}]");
    let cluster =
        |metadata, rest: &str| object("Cluster", "v1beta1", metadata, &format!("topology: {{class: a, {rest}}}"));
    let live = cluster(LIVE, "version: v1.33.1, variables: [{name: pods, value: 110}]");
    let write = |rest| words(&[&class, &live], &[&cluster("", rest)]);
    assert_eq!(write("version: v1.33.2"), ["spec.topology.version v1.33.1 -> v1.33.2"]);
    assert_eq!(
        write("version: v1.33.1, variables: [{name: pods, value: 200}]"),
        ["spec.topology.variables[pods].value 110 -> 200"]
    );
}

#[test]
fn no_refusal_can_be_taken_for_a_reason_to_delete() {
    let objects = policies(&[], Enforcement::Refuse);
    let validations: Vec<&Node> = objects.iter().flat_map(|object| object.at("spec.validations").items()).collect();
    assert!(validations.len() > 20);
    for validation in validations {
        assert_eq!(validation.get("reason").text(), "Forbidden");
        assert!(!yaml::inline(validation).contains("immutable"));
    }
}
