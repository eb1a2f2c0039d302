//! Moving a pool where Flux manages the releases. The test plays Flux's part with real Helm.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::adopt::{adopt_haltingly, halt_after_each_patch};
use crate::support::server::Server;
use crate::support::{Dir, find, name, objects};
use crate::{CLUSTER, identities, use_helm};

const POOL: &str = "-f platform.yaml -f pools/kubernetes-nodes-demo-gpu.yaml";
const POOL_RELEASE: &str = "kubernetes-nodes-demo-gpu";
/// Flux adds the digest of a chart's artifact to its version.
const CHART_VERSION: &str = "0.0.0+0123456789ab";

/// helm-controller, and Cozystack's API above it, as far as a move depends on them.
struct Flux {
    dir: Dir,
    _server: Server,
    /// Each HelmRelease as it was last seen.
    known: BTreeMap<String, Value>,
    /// What each release was last upgraded to, and the revision that this gave.
    upgraded: BTreeMap<String, (Value, String)>,
}

impl Flux {
    /// The example cluster as a `Kubernetes` resource, with machines in its pool `gpu`, and split's files.
    fn with_cluster() -> Self {
        let (dir, server) = crate::cluster();
        use_helm(&dir, "HELM4");
        halt_after_each_patch(&dir);
        dir.sh("kubectl create -f testdata/helmrelease-crd.yaml").ok();
        assert!((0..20).any(|_| dir.sh("kubectl wait --for=condition=Established crd --all").status == Some(0)));
        let mut values = objects(&dir.read("examples/cluster.yaml")).remove(0);
        let mut take = |key: &str| values.as_object_mut().unwrap().remove(key);
        take("poolctl");
        dir.write("platform.yaml", json!({"_cluster": take("_cluster"), "_namespace": take("_namespace")}).to_string());
        let metadata = json!({"name": "demo", "namespace": "tenant-demo"});
        let resource = json!({"apiVersion": "apps.cozystack.io/v1alpha1", "kind": "Kubernetes", "metadata": metadata, "spec": values});
        dir.write("whole.yaml", resource.to_string());
        dir.run("split -f platform.yaml -f whole.yaml --pool gpu --as resources --output-dir pools").ok();

        let mut flux = Self { dir, _server: server, known: BTreeMap::new(), upgraded: BTreeMap::new() };
        flux.apply("whole.yaml");
        flux.reconcile();
        flux.start_machines();
        flux
    }

    /// What Cluster API does for a pool. From then on the chart keeps printing its template.
    fn start_machines(&self) {
        let live = self.dir.sh("kubectl get md,clusters -o json").json();
        let live = live["items"].as_array().unwrap();
        let (pool, cluster) = (find(live, "MachineDeployment", "gpu"), find(live, "Cluster", "demo"));
        let spec = json!({"clusterName": name(cluster), "selector": pool["spec"]["selector"], "template": pool["spec"]["template"]});
        let metadata = json!({"name": "kubernetes-demo-gpu-x7k2p", "labels": pool["spec"]["selector"]["matchLabels"]});
        self.dir.write(
            "set.json",
            json!({"apiVersion": pool["apiVersion"], "kind": "MachineSet", "metadata": metadata, "spec": spec})
                .to_string(),
        );
        let owner = json!({"apiVersion": pool["apiVersion"], "kind": "Cluster", "name": name(cluster), "uid": cluster["metadata"]["uid"]});
        let template = pool["spec"]["template"]["spec"]["infrastructureRef"]["name"].as_str().unwrap();
        let patch = json!({"metadata": {"ownerReferences": [owner]}});
        self.dir.sh(&format!("kubectl create -f set.json && kubectl patch kubevirtmachinetemplate {template} --type merge -p '{patch}'")).ok();
    }

    /// Cozystack's API writes a resource's HelmRelease anew, which also lifts a suspension.
    fn apply(&self, file: &str) {
        let resource = objects(&self.dir.read(file)).remove(0);
        let prefix = if resource["kind"] == "Kubernetes" { "kubernetes" } else { "kubernetes-nodes" };
        let labels = json!({"apps.cozystack.io/application.kind": resource["kind"], "apps.cozystack.io/application.name": name(&resource)});
        let metadata = json!({"name": format!("{prefix}-{}", name(&resource)), "labels": labels});
        let release = json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata, "spec": {"values": resource["spec"]}});
        self.dir.write("release.json", release.to_string());
        self.dir.sh("kubectl replace -f release.json 2>/dev/null || kubectl create -f release.json").ok();
    }

    /// Puts every release back to its HelmRelease, and uninstalls one whose HelmRelease has gone.
    fn reconcile(&mut self) {
        let listed = self.dir.sh("kubectl get helmreleases -o json").ok().json();
        let live =
            listed["items"].as_array().unwrap().iter().map(|release| (name(release).to_owned(), release.clone()));
        for (release, last) in std::mem::replace(&mut self.known, live.collect()) {
            if !self.known.contains_key(&release) && last["spec"]["suspend"] != true {
                self.dir.sh(&format!("helm uninstall {release}")).ok();
            }
        }
        for (release, resource) in self.known.clone() {
            let wanted =
                json!([resource["spec"]["values"], resource["metadata"]["annotations"]["reconcile.fluxcd.io/forceAt"]]);
            let is_current = self.upgraded.get(&release) == Some(&(wanted.clone(), self.revisions(&release)));
            if resource["spec"]["suspend"] != true && !is_current {
                self.upgrade(&release, &resource["spec"]["values"]);
                self.upgraded.insert(release.clone(), (wanted, self.revisions(&release)));
            }
        }
    }

    fn revisions(&self, release: &str) -> String {
        self.dir.sh(&format!("kubectl get secrets -l owner=helm,name={release} -o name")).ok().out
    }

    /// As Flux does it: with its labels on every object, and taking over whatever is in the way.
    fn upgrade(&self, release: &str, values: &Value) {
        self.dir.write("values.json", values.to_string());
        let template = format!(
            "template {release} -n tenant-demo -f platform.yaml -f values.json --live --set poolctl.chartVersion={CHART_VERSION}"
        );
        let mut manifest = String::new();
        for mut object in self.dir.run(&template).objects() {
            object["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"] = json!(release);
            object["metadata"]["labels"]["helm.toolkit.fluxcd.io/namespace"] = json!("tenant-demo");
            manifest += &format!("---\n{}", serde_yaml::to_string(&object).unwrap());
        }
        self.dir.write("chart.yaml", manifest);
        let flags = "--set-file manifest=chart.yaml --take-ownership --force-conflicts --no-hooks";
        self.dir.sh(&format!("helm upgrade --install {release} testdata/chart {flags}")).ok();
    }

    /// Lets `adopt` go as far as it can, stopped after each of its writes, and then Flux.
    fn advance(&mut self, input: &str) -> String {
        let step = adopt_haltingly(&self.dir, input);
        self.reconcile();
        step
    }

    fn owner(&self) -> String {
        self.dir
            .sh(r"kubectl get md kubernetes-demo-gpu -o jsonpath='{.metadata.annotations.meta\.helm\.sh/release-name}'")
            .out
    }

    fn has_marks(&self) -> bool {
        self.dir
            .sh("kubectl get kubevirtmachinetemplates,md,mhc,workloadmonitors -o yaml")
            .out
            .contains("resource-policy: keep")
    }
}

#[test]
fn a_pool_moves_out_and_back_by_its_resources() {
    let mut flux = Flux::with_cluster();
    let before = identities(&flux.dir);

    assert_eq!(flux.advance(POOL), "drop-from-cluster");
    flux.dir.run(&format!("adopt {POOL}")).ok().says(&["take the group gpu out of Kubernetes tenant-demo/demo"]);
    // An upgrade by hand does not last.
    flux.upgrade("kubernetes-demo", &objects(&flux.dir.read("pools/kubernetes-demo.yaml"))[0]["spec"]);
    flux.reconcile();
    assert_eq!(flux.advance(POOL), "drop-from-cluster");

    flux.apply("pools/kubernetes-demo.yaml");
    flux.dir.sh(r#"kubectl patch helmrelease kubernetes-demo --type merge -p '{"spec": {"suspend": true}}'"#).ok();
    assert_eq!(flux.advance(POOL), "resume");
    run_commands(&flux.dir, POOL);
    flux.reconcile();
    assert_eq!(flux.advance(POOL), "install");
    // On a busy machine the time is up after one look, and only the report has the step.
    flux.dir
        .run(&format!("adopt {POOL} --wait --timeout 1s 2>&1"))
        .exits(1)
        .says(&["create the pool's KubernetesNodes"]);
    flux.apply("pools/kubernetes-nodes-demo-gpu.yaml");
    flux.reconcile();
    assert_eq!([flux.advance(POOL), flux.advance(POOL)], ["refresh", "done"]);
    assert_eq!((identities(&flux.dir), flux.owner().as_str(), flux.has_marks()), (before.clone(), POOL_RELEASE, false));

    let back = format!("{CLUSTER} --pool gpu --back");
    assert_eq!(flux.advance(&back), "delete-resource");
    // An edit lifts the suspension, and the next run must see that.
    flux.apply("pools/kubernetes-nodes-demo-gpu.yaml");
    assert_eq!(flux.dir.run(&format!("adopt {back} -o json")).ok().pool("gpu")["step"], "suspend");
    assert_eq!(flux.advance(&back), "delete-resource");
    flux.dir.sh(&format!("kubectl delete helmrelease {POOL_RELEASE}")).ok();
    assert_eq!(flux.advance(&back), "forget");
    run_commands(&flux.dir, &back);
    assert!(
        !flux.dir.sh("kubectl get secrets,serviceaccounts,roles,clusterroles,jobs -o name").out.contains(POOL_RELEASE)
    );
    assert_eq!(flux.advance(&back), "install");
    flux.apply("whole.yaml");
    flux.reconcile();
    assert_eq!(flux.advance(&back), "done");
    assert_eq!((identities(&flux.dir), flux.owner().as_str(), flux.has_marks()), (before, "kubernetes-demo", false));
}

#[test]
fn one_run_that_waits_sees_a_move_through() {
    let mut flux = Flux::with_cluster();
    let before = identities(&flux.dir);
    let mut command = flux.dir.command("sh");
    let mut adopt = command
        .args(["-c", &format!("exec poolctl adopt {POOL} --apply --wait --timeout 5m >report 2>said")])
        .spawn()
        .unwrap();
    let mut edits = vec![
        ("KubernetesNodes", "pools/kubernetes-nodes-demo-gpu.yaml"),
        ("take the group", "pools/kubernetes-demo.yaml"),
    ];
    let status = loop {
        if let Some(status) = adopt.try_wait().unwrap() {
            break status;
        }
        let said = std::fs::read_to_string(flux.dir.path("said")).unwrap_or_default();
        if let Some((_, file)) = edits.pop_if(|(words, _)| said.contains(*words)) {
            flux.apply(file);
        }
        flux.reconcile();
        std::thread::sleep(std::time::Duration::from_secs(1));
    };
    assert!(status.success(), "{}", flux.dir.read("said"));
    assert!(flux.dir.read("report").contains("protect, transfer, refresh, unprotect"), "{}", flux.dir.read("report"));
    assert_eq!((identities(&flux.dir), flux.owner().as_str(), flux.has_marks()), (before, POOL_RELEASE, false));

    let risky = r#"{"spec": {"install": {"remediation": {"retries": 3}}}}"#;
    flux.dir.sh(&format!("kubectl patch helmrelease {POOL_RELEASE} --type merge -p '{risky}'")).ok();
    flux.dir.sh(&format!("kubectl delete secret -l owner=helm,name={POOL_RELEASE}")).ok();
    flux.dir.run(&format!("adopt {POOL}")).refuses(&["Flux will uninstall it", "remediation"]);
}

/// Runs the commands that `adopt` gives for the next step.
fn run_commands(dir: &Dir, input: &str) {
    let pool = dir.run(&format!("adopt {input} -o json")).ok().pool("gpu");
    for command in pool["commands"].as_array().unwrap() {
        dir.sh(command.as_str().unwrap()).ok();
    }
}
