//! What each gate stops, and what a report adds up.

use serde_json::json;

use super::{Manifest, plan, run};
use crate::CLUSTER;
use crate::support::Dir;

#[test]
fn a_gate_on_machines_denies_what_might_touch_them() {
    let old = Manifest::cluster();
    let (unknown, emptied, smaller) =
        ("MachineDeployment spec>pace 1", "MachineDeployment spec>replicas 0", "MachineDeployment spec>replicas 1");
    let rolled = "MachineDeployment spec>template>spec>failureDomain b\nKubeadmControlPlane spec>version v1.32.7";
    for (edit, flags, status) in [
        (unknown, "--deny roll", 1),
        (unknown, "--deny delete", 1),
        (unknown, "--deny shrink", 1),
        (unknown, "--max-replaced 99", 1),
        (unknown, "--deny blocked", 0),
        (unknown, "--deny roll --allow-unknown", 0),
        (unknown, "--deny unknown --allow-unknown", 1),
        (emptied, "--deny delete", 1),
        (emptied, "--deny roll", 0),
        (smaller, "--deny delete", 0),
        (smaller, "--deny shrink", 1),
        (rolled, "--max-replaced 9", 0),
        (rolled, "--max-replaced 8", 1),
    ] {
        let new = old.with(edit);
        plan(&old, &new, flags).exits(status);
        run(&old, &new, &format!("post-render --from old.yaml {flags} < new.yaml")).exits(status);
    }
}

#[test]
fn a_gate_that_finds_no_owner_is_an_error() {
    let secret = Manifest(Manifest::cluster().0[6..7].to_vec());
    run(&secret, &secret, "post-render --from old.yaml --deny roll < new.yaml").refuses(&["machine owner"]);
}

#[test]
fn totals_count_machines_over_all_owners() {
    let old = Manifest::cluster();
    let new = old.with("MachineDeployment spec>template>spec>failureDomain b\nMachineDeployment spec>replicas 8\nMachineSet spec>replicas 0");
    let totals = plan(&old, &new, "-o json").json()["totals"].take();
    assert_eq!([&totals["replaced"], &totals["removed"], &totals["added"]], [6, 2, 2]);
    assert_eq!(
        (&totals["peak"]["vms"], &totals["peak"]["diskBytes"], &totals["peak"]["partial"]),
        (&json!(3), &json!(150u64 << 30), &json!(true))
    );
    let quiet_left_out = plan(&old, &new, "--changed-only -o json").json();
    assert_eq!(quiet_left_out["pools"].as_array().unwrap().len(), 2);
    assert_eq!(plan(&old, &old, "--changed-only").out, "nothing changes in 5 pools\n");
}

#[test]
fn the_peak_is_held_against_the_namespaces_quota() {
    let dir = Dir::new();
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: tenant, namespace: tenant-demo}, \
                 spec: {hard: {limits.cpu: 100, requests.cpu: 10, limits.memory: 1Ti}}, status: {used: {limits.cpu: 70}}}";
    dir.write("state.yaml", quota);
    let command = format!(
        "plan {CLUSTER} --from-values examples/cluster.yaml --state state.yaml --set nodeGroups.gpu.diskSize=1Ti"
    );
    for format in ["text", "json", "markdown"] {
        dir.run(&format!("{command} -o {format}")).ok().says(&["leaves 30 of limits.cpu, and the peak needs 40"]);
    }
    let quotas = dir.run(&format!("{command} -o json")).json()["totals"]["quotas"].take();
    assert_eq!(quotas.as_array().unwrap().iter().map(|quota| &quota["fits"]).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn warnings_are_in_the_markdown_and_the_json() {
    for format in ["json", "markdown"] {
        let command =
            format!("plan {CLUSTER} --from-values examples/cluster.yaml --set nodeGroups.gpu.disksize=1Ti -o {format}");
        Dir::new().run(&command).ok().says(&["disksize", "is ignored"]);
    }
}

#[test]
fn extensions_that_the_stock_chart_ignores_clear_no_block() {
    let dir = Dir::new();
    let spec = |reserved| {
        format!(
            "{{poolctl: {{extensions: true}}, nodeGroups: {{a: {{nodeUpdates: in-place, kubelet: {{kubeReservedCpu: {reserved}}}}}}}}}"
        )
    };
    let resource = |spec| {
        format!(
            "apiVersion: apps.cozystack.io/v1alpha1\nkind: Kubernetes\nmetadata: {{name: demo, namespace: tenant-demo}}\nspec: {spec}\n"
        )
    };
    let gate = "plan kubernetes-demo -n tenant-demo -f new.yaml --from-values old.yaml --deny blocked";
    dir.write("old.yaml", spec("70m"));
    dir.write("new.yaml", spec("80m"));
    dir.run(gate).ok();
    dir.write("new.yaml", resource(spec("80m")));
    dir.run(gate).exits(1).says(&["ignores poolctl's extensions"]);
}

#[test]
fn a_version_comes_from_a_flag_or_else_from_the_configuration() {
    let (old, dir) = (Manifest::cluster(), Dir::new());
    dir.write("old.yaml", old.text());
    dir.write("new.yaml", old.with("KubeadmControlPlane spec>kubeadmConfigSpec>useExperimentalRetryJoin true").text());
    let gate = |flags: &str| dir.run(&format!("plan --from old.yaml --to new.yaml --deny roll {flags}"));
    gate("").exits(1).says(&["providers.cluster-api"]);
    gate("--provider cluster-api=v1.13.4").ok();
    gate("--provider capi=v1.13.4").refuses(&["no provider \"capi\"", "cluster-api"]);
    let config =
        |version| dir.write("poolctl.yaml", format!("version: 1\nreleases: []\nproviders: {{cluster-api: {version}}}"));
    config("v1.13.4");
    gate("").ok();
    gate("--provider cluster-api=v1.10.2").exits(1);
    config("latest");
    gate("").refuses(&["poolctl.yaml:3", "not a version"]);
}
