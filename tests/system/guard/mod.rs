//! The guard on a real API server. There are no controllers, so their requests are made in their names.

mod replay;

use serde_json::Value;

use crate::support::server::Server;
use crate::support::{Dir, eventually, name, objects, required};

const REMOVE: &str = "kubectl delete validatingadmissionpolicybindings,validatingadmissionpolicies -l app.kubernetes.io/name=poolctl-guard";

const LAB: &str = "
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: lab, namespace: lab}
spec:
  topology: {classRef: {name: small}, version: v1.33.1, variables: [{name: adminPassword, value: swordfish}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: web, namespace: lab}
spec:
  clusterName: lab
  replicas: 2
  selector: {matchLabels: {pool: web}}
  template:
    metadata: {labels: {pool: web}}
    spec:
      clusterName: lab
      bootstrap: {dataSecretName: join}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: worker}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: plane, namespace: lab, labels: {cluster.x-k8s.io/cluster-name: lab, topology.cluster.x-k8s.io/owned: ''}}
spec:
  version: v1.33.1
  kubeadmConfigSpec: {preKubeadmCommands: [login swordfish]}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DockerMachineTemplate, name: control}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: of-class
  namespace: lab
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, name: small, uid: '1'}]
spec: {template: {spec: {verbosity: 1}}}
";

/// Applies the guard, and waits until the server enforces it. The policy on definitions is applied last.
fn install(dir: &Dir, flags: &str) {
    dir.sh(&format!("poolctl guard {flags} | kubectl apply --server-side -f -")).ok();
    let probe = "kubectl delete crd clusters.cluster.x-k8s.io --dry-run=server";
    let is_enforced = |done: crate::support::Done| {
        done.err.contains("poolctl-guard") && (done.status == Some(0)) == flags.contains("--warn")
    };
    assert!(eventually(|| is_enforced(dir.sh(probe))));
}

fn lab(flags: &str) -> (Dir, Server) {
    let dir = Dir::new();
    let server = Server::start(&dir, &["crds-v1beta2"]);
    dir.write("lab.yaml", LAB);
    dir.sh("kubectl create namespace lab && kubectl config set-context --current --namespace lab && kubectl create -f lab.yaml").ok();
    install(&dir, flags);
    (dir, server)
}

/// The command that tries a merge patch of an object's spec.
fn patch(object: &str, spec: &str) -> String {
    format!("kubectl patch {object} --dry-run=server --type=merge -p '{{\"spec\": {spec}}}'")
}

fn move_to(zone: &str) -> String {
    patch("machinedeployment web", &format!(r#"{{"template": {{"spec": {{"failureDomain": "{zone}"}}}}}}"#))
}

fn as_account(account: &str, command: &str) -> String {
    format!("{command} --as=system:serviceaccount:{account} --as-group=system:masters")
}

/// Checks that `command` is refused, and gives the command that the refusal offers.
#[track_caller]
fn refused(dir: &Dir, command: &str, says: &str) -> String {
    let error = dir.sh(command).exits(1).warns(&["(Forbidden)", says]).err;
    // Flux takes either of these, like the reason Invalid, for a cause to delete the object under `force`.
    assert!(!error.contains("immutable") && !error.contains("swordfish"), "{error}");
    error.split_once("To permit it: ").map_or("", |(_, command)| command.trim()).to_owned()
}

#[track_caller]
fn admitted(dir: &Dir, command: &str) {
    assert!(eventually(|| dir.sh(command).status == Some(0)), "{}", dir.sh(command).err);
}

#[test]
fn a_permit_lets_one_write_through_and_cluster_api_needs_none() {
    let (dir, _server) = lab("");
    let offer = refused(&dir, &move_to("it'\\''s b"), "replace the machines of MachineDeployment web");
    dir.sh(&offer).ok();
    admitted(&dir, &move_to("it'\\''s b"));
    refused(&dir, &move_to("c"), "failureDomain (unset) -> c");
    refused(&dir, &patch("machinedeployment web", r#"{"replicas": 0}"#), "delete the machines of");
    refused(
        &dir,
        &patch("kubeadmconfigtemplate of-class", r#"{"template": {"spec": {"verbosity": 2}}}"#),
        "the clusters that use",
    );
    for object in ["machinedeployment web", "kubeadmcontrolplane plane", "cluster lab", "crd machines.cluster.x-k8s.io"]
    {
        refused(&dir, &format!("kubectl delete {object} --dry-run=server"), "would delete");
    }
    refused(&dir, "kubectl delete machinedeployments --all --dry-run=server", "would delete");
    assert!(eventually(|| dir
        .sh("kubectl delete namespace lab --dry-run=server")
        .err
        .contains("would delete Cluster lab")));

    let upgrade = patch("kubeadmcontrolplane plane", r#"{"version": "v1.33.2"}"#);
    refused(&dir, &upgrade, "spec.version v1.33.1 -> v1.33.2");
    dir.sh(&format!("{upgrade} --field-manager=capi-topology")).ok();
    dir.sh("kubectl scale machinedeployment web --replicas=0 --dry-run=server").ok();
    dir.sh(&as_account("capi-system:capi-manager", "kubectl delete machinedeployment web --dry-run=server")).ok();
    dir.sh("kubectl create namespace empty && kubectl delete namespace empty --wait=false").ok();
    // Flux tries every object first, and only then applies a permit that stands beside its change.
    let by_flux = as_account(
        "flux-system:kustomize-controller",
        &format!("{} --field-manager=kustomize-controller", move_to("c")),
    );
    dir.sh(&by_flux).ok();
    refused(&dir, &by_flux.replace("--dry-run=server", ""), "would replace");

    // A secret is in no permit, and one that is made from the cluster then holds for a single write.
    dir.write("new.yaml", dir.read("lab.yaml").replace("swordfish", "swordfish2"));
    let permit =
        dir.run("guard permit -n lab --to new.yaml --live").ok().says(&["[adminPassword].value (generation 1)"]).out;
    assert!(!permit.contains("swordfish"), "{permit}");
    dir.write("permit.yaml", permit);
    dir.sh("kubectl create -f permit.yaml").ok();
    let password = |value: &str| {
        patch(
            "cluster lab",
            &format!(r#"{{"topology": {{"variables": [{{"name": "adminPassword", "value": "{value}"}}]}}}}"#),
        )
    };
    admitted(&dir, &password("swordfish2").replace("--dry-run=server", ""));
    refused(&dir, &password("swordfish3"), "(generation 2)");

    // The controller writes a class's new default into the Cluster, and is known by its writing the status too.
    let add = r#"kubectl patch cluster lab --type=json -p '[{"op": "add", "path": "/spec/topology/variables/-", "value": {"name": "new", "value": 1}}]'"#;
    refused(&dir, add, "variables[new]");
    dir.sh(r#"kubectl patch cluster lab --field-manager=manager --subresource=status --type=merge -p '{"status": {"phase": "Provisioned"}}'"#).ok();
    dir.sh(&format!("{add} --field-manager=manager")).ok();

    dir.sh("kubectl annotate kubeadmcontrolplane plane clusterctl.cluster.x-k8s.io/delete-for-move= && kubectl delete kubeadmcontrolplane plane").ok();
    dir.sh("poolctl guard permit -n lab --write 'delete Cluster lab' | kubectl apply -f -").ok();
    for object in ["cluster lab", "machinedeployment web", "namespace lab"] {
        admitted(&dir, &format!("kubectl delete {object} --dry-run=server"));
    }

    // Where every service account may do anything, so may the name that holds the permits.
    dir.sh("kubectl create clusterrolebinding all --clusterrole=cluster-admin --group=system:serviceaccounts").ok();
    assert!(eventually(|| dir.sh(&move_to("c")).err.contains("no permit counts")));
}

#[test]
fn the_guard_can_be_narrowed_softened_and_removed() {
    let (dir, _server) = lab("-n other");
    dir.sh(&move_to("b")).ok();
    install(&dir, "-n other -n lab --warn");
    dir.sh(&move_to("b")).ok().warns(&["Warning", "would replace the machines"]);
    install(&dir, "-n lab");
    refused(&dir, &move_to("b"), "would replace");
    dir.sh(REMOVE).ok();
    admitted(&dir, &move_to("b"));
}

/// CEL fails on a path that leads through a list, and the facts don't say which fields are lists.
#[test]
fn no_watched_path_leads_through_a_list() {
    let policies = Dir::new().run("guard").objects();
    let kinds =
        [("machinedeployment", "machinedeployments"), ("kubeadmcontrolplane", "kubeadmcontrolplanes.controlplane")];
    let mut paths = 0;
    for (api_version, folder) in [("v1beta1", "crds"), ("v1beta2", "crds-v1beta2")] {
        for (kind, file) in kinds {
            let file = required("POOLCTL_REFERENCE").join(format!("{folder}/{file}.cluster.x-k8s.io.yaml"));
            let definition = objects(&std::fs::read_to_string(file).unwrap()).remove(0);
            let policy =
                policies.iter().find(|policy| name(policy) == format!("poolctl-guard-{kind}-{api_version}")).unwrap();
            for read in policy["spec"]["variables"].to_string().split("dyn(s.?").skip(1) {
                let path = read.split(".orValue").next().unwrap();
                let mut schema: &Value =
                    &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
                for key in path.split(".?") {
                    assert_ne!(schema["type"], "array", "{path} in {api_version}");
                    schema = &schema["properties"][key];
                }
                paths += 1;
            }
        }
    }
    assert!(paths > 100, "{paths}");
}
