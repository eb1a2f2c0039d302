//! A ClusterClass's patches, as the chart engine works them out.

use super::{Manifest, between, check};

const WORKERS_ROLL: &str = "lab-back=roll lab-front=roll";
const WORKERS_UNKNOWN: &str = "lab-back=unknown lab-front=unknown";
const BODY: &str = "KubeadmConfigTemplate spec>template>spec";
const OF_WORKERS: &str = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, \
                          matchResources: {machineDeploymentClass: {names: [plain]}}}";

/// The topology, where the class has one patch of one operation. `more` are other keys of the patch.
fn patched(selector: &str, operation: &str, more: &str) -> Manifest {
    let definition = format!("{{selector: {selector}, jsonPatches: [{operation}]}}");
    Manifest::topology().with(&format!("ClusterClass spec>patches [{{name: a, definitions: [{definition}], {more}}}]"))
}

#[test]
fn an_operation_gives_what_a_json_patch_would() {
    let files = "[{path: /a}, {path: /b}]";
    for (op, path, value, result) in [
        ("add", "files/0", "{path: /c}", "[{path: /c}, {path: /a}, {path: /b}]"),
        ("add", "files/-", "{path: /c}", "[{path: /a}, {path: /b}, {path: /c}]"),
        ("replace", "files/1", "{path: /c}", "[{path: /a}, {path: /c}]"),
        ("remove", "files/0", "null", "[{path: /b}]"),
        ("remove", "files/2", "null", files),
        ("add", "files/1/owner", "root", "[{path: /a}, {path: /b, owner: root}]"),
    ] {
        let operation = format!("{{op: {op}, path: /spec/template/spec/{path}, value: {value}}}");
        let by_patch = patched(OF_WORKERS, &operation, "").with(&format!("{BODY}>files {files}"));
        let written_out = Manifest::topology().with(&format!("ClusterClass spec>patches\n{BODY}>files {result}"));
        assert_eq!(between(&by_patch, &written_out), "", "{operation}");
    }
    let past_the_end = patched(OF_WORKERS, "{op: add, path: /spec/template/spec/files/0/owner, value: root}", "");
    assert_eq!(between(&past_the_end, &past_the_end), "");
    let append = "{op: add, path: /spec/template/spec/files/-, value: {path: /a}}";
    let written_out = Manifest::topology().with(&format!("ClusterClass spec>patches\n{BODY}>files [{{path: /a}}]"));
    assert_eq!(between(&patched(OF_WORKERS, append, ""), &written_out), "");
}

#[test]
fn a_condition_is_worked_out() {
    let operation = "{op: add, path: /spec/template/spec/format, value: ignition}";
    let without = Manifest::topology().with("ClusterClass spec>patches");
    for (condition, wanted) in [
        (r#"{{ eq .banner "hello" }}"#, WORKERS_ROLL),
        (r#"{{ eq .banner "bye" }}"#, ""),
        (r#"{{ ne .banner "hello" }}"#, ""),
        (r#"{{ if ne .banner "bye" }}true{{ end }}"#, WORKERS_ROLL),
        ("{{ .audit }}", ""),
        ("{{ if .unset }}true{{ end }}", ""),
        ("{{ .unset.inner }}", ""),
        (r#"{{ semverCompare ">=1.32" .builtin.cluster.topology.version }}"#, WORKERS_ROLL),
        (r#"{{ fail "no" }}"#, WORKERS_UNKNOWN),
    ] {
        let with = patched(OF_WORKERS, operation, &format!("enabledIf: '{condition}'"));
        assert_eq!(between(&without, &with), wanted, "{condition}");
    }
}

#[test]
fn a_variable_rolls_only_what_comes_out_otherwise() {
    for (text, wanted) in [
        ("{{ .unused | upper }}", WORKERS_ROLL),
        ("{{ .unused | len }}", ""),
        ("{{ toJson . | b64enc }}", WORKERS_ROLL),
        ("{{ randAlpha 3 }}", WORKERS_UNKNOWN),
    ] {
        let operation = format!("{{op: add, path: /spec/template/spec/format, valueFrom: {{template: '{text}'}}}}");
        check(&patched(OF_WORKERS, &operation, ""), &[("Cluster spec>topology>variables>3>value b", wanted)]);
    }
}

#[test]
fn a_built_in_variable_that_changes_rolls_what_reads_it() {
    let reading = |selector: &str, field: &str, variable: &str| {
        let from = format!("{{variable: builtin.{variable}}}");
        patched(selector, &format!("{{op: add, path: /spec/template/spec/{field}, valueFrom: {from}}}"), "")
    };
    check(
        &reading(OF_WORKERS, "verbosity", "machineDeployment.replicas"),
        &[("Cluster spec>topology>workers>machineDeployments>0>replicas 4", "lab-front=roll")],
    );
    let of_control_plane = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, \
                            matchResources: {controlPlane: true}}";
    check(
        &reading(of_control_plane, "customImage", "controlPlane.replicas"),
        &[("Cluster spec>topology>controlPlane>replicas 3", "lab-control-plane=roll")],
    );
    let of_pools = OF_WORKERS.replace("machineDeploymentClass", "machinePoolClass");
    let class = "{class: plain, template: {bootstrap: {ref: \
                 {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: join}}}}";
    let with_pool = reading(&of_pools, "verbosity", "machinePool.replicas").with(&format!(
        "ClusterClass spec>workers>machinePools [{class}]
         Cluster spec>topology>workers>machinePools [{{name: spot, class: plain, replicas: 1}}]"
    ));
    check(&with_pool, &[("Cluster spec>topology>workers>machinePools>0>replicas 2", "lab-spot=unknown")]);
}

#[test]
fn a_patch_reaches_only_the_kind_and_the_group_that_it_selects() {
    let operation = "{op: add, path: /spec/template/spec/format, valueFrom: {variable: banner}}";
    for selector in [OF_WORKERS.replace("Kubeadm", "Talos"), OF_WORKERS.replace("bootstrap.", "other.")] {
        check(&patched(&selector, operation, ""), &[("Cluster spec>topology>variables>2>value bye", "")]);
    }
}

#[test]
fn a_default_inside_a_variable_counts() {
    let operation = "{op: add, path: /spec/template/spec/format, valueFrom: {variable: boot.format}}";
    let schema =
        "ClusterClass spec>variables>0 {name: boot, schema: {openAPIV3Schema: {properties: {format: {default: a}}}}}";
    let old = patched(OF_WORKERS, operation, "")
        .with(&format!("{schema}\nCluster spec>topology>variables>3 {{name: boot, value: {{}}}}"));
    check(&old, &[(&schema.replace("default: a", "default: b"), WORKERS_ROLL)]);
}

#[test]
fn the_clusters_infrastructure_is_patched_and_judged_too() {
    let kind = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterTemplate";
    let selector = format!("{{{kind}, matchResources: {{infrastructureCluster: true}}}}");
    let with = |field: &str| {
        patched(
            &selector,
            &format!("{{op: add, path: /spec/template/spec/{field}, valueFrom: {{variable: banner}}}}"),
            "",
        )
        .with(&format!("ClusterClass spec>infrastructure>ref {{{kind}, name: net}}"))
        .and(&format!("{{{kind}, metadata: {{name: net, namespace: team}}, spec: {{template: {{spec: {{}}}}}}}}"))
    };
    let edit = "Cluster spec>topology>variables>2>value bye";
    check(&with("region"), &[(edit, "lab=blocked"), ("ClusterClass spec>colour red", "lab=unknown")]);
    let for_workers =
        "ClusterClass spec>patches>0>definitions>0>selector>matchResources {machineDeploymentClass: {names: [plain]}}";
    check(&with("region").with(for_workers), &[(edit, "")]);
    // Only a MachinePool inherits tags, and this topology has none.
    check(&with("additionalTags/team"), &[(edit, "")]);
}
