//! Nothing passes unread, in a repository that has every kind of deployer.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::repository::repository;
use crate::support::{Dir, objects};

/// One resource for each file. The first step of a resource's name is its folder.
const RESOURCES: &str = r#"
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: top-folder, namespace: clusters},
  spec: {path: ./flux, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: flux-local, namespace: clusters},
  spec: {chart: {spec: {chart: examples/chart, sourceRef: {kind: GitRepository, name: fleet}}}, values: {kubernetesVersion: v1.33.4}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: top-remote, namespace: clusters},
  spec: {chart: {spec: {chart: redis, version: 1.0.0, sourceRef: {kind: HelmRepository, name: public}}}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Application,
  metadata: {name: top-application, namespace: clusters, finalizers: [resources-finalizer.argocd.argoproj.io]},
  spec: {source: {repoURL: "https://git.example.org/fleet", path: argo}, destination: {name: in-cluster, namespace: clusters}}}
---
{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: argo-pool, namespace: clusters},
  spec: {clusterName: argo, template: {spec: {clusterName: argo, version: v1.33.4}}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: top-set, namespace: clusters},
  spec: {generators: [{list: {elements: [{name: east}]}}], template: {metadata: {name: "{{name}}"},
    spec: {source: {repoURL: "https://git.example.org/fleet", path: examples/chart}, destination: {name: in-cluster, namespace: clusters}}}}}
---
{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: top-inputs, namespace: clusters},
  spec: {inputs: [{name: west}], resources: [{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
    metadata: {name: << inputs.name >>, namespace: clusters}, spec: {chart: {spec: {chart: examples/chart, sourceRef: {kind: GitRepository, name: fleet}}}}}]}}
---
{apiVersion: k0rdent.mirantis.com/v1beta1, kind: ClusterDeployment, metadata: {name: top-k0rdent, namespace: clusters},
  spec: {template: aws-1, config: {region: a}}}
---
{apiVersion: application.giantswarm.io/v1alpha1, kind: App, metadata: {name: top-swarm, namespace: clusters},
  spec: {name: cluster-aws, version: 1.0.0, catalog: cluster, namespace: clusters, kubeConfig: {inCluster: true}}}
---
{apiVersion: provisioning.cattle.io/v1, kind: Cluster, metadata: {name: flux-rancher, namespace: clusters},
  spec: {kubernetesVersion: v1.33.4+rke2r1, rkeConfig: {machinePools: [{name: all, quantity: 3}]}}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: flux-burst, namespace: clusters}, spec: {size: small}}
"#;

/// What is done to one resource.
#[derive(Clone, Debug)]
enum Mutation {
    Remove,
    RenameFile,
    MoveTo(&'static str),
    Rename,
    ChangeField(Index),
}

fn file_of(resource: &Value) -> String {
    resource["metadata"]["name"].as_str().unwrap().replace('-', "/") + ".yaml"
}

fn fields(value: &Value, pointer: &str) -> Vec<String> {
    match value {
        Value::Object(map) => map.iter().flat_map(|(key, child)| fields(child, &format!("{pointer}/{key}"))).collect(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| fields(item, &format!("{pointer}/{at}"))).collect()
        }
        _ => vec![pointer.to_owned()],
    }
}

/// Makes the mutation, and says whether a deployer sees any change.
fn mutate(dir: &Dir, resource: &Value, mutation: &Mutation) -> bool {
    let (file, mut resource) = (file_of(resource), resource.clone());
    std::fs::remove_file(dir.path(&file)).unwrap();
    let mut place = file.clone();
    match mutation {
        Mutation::Remove => return true,
        Mutation::RenameFile => place = file.replace(".yaml", "2.yml"),
        Mutation::MoveTo(folder) => place = format!("{folder}/moved.yaml"),
        Mutation::Rename => resource["metadata"]["name"] = "renamed".into(),
        Mutation::ChangeField(index) => {
            let pointer = index.get(&fields(&resource["spec"], "/spec")).clone();
            let field = resource.pointer_mut(&pointer).unwrap();
            *field = match field {
                Value::Bool(is_on) => json!(!*is_on),
                Value::Number(_) => json!(1),
                _ => json!("changed"),
            };
        }
    }
    dir.write(&place, serde_yaml::to_string(&resource).unwrap());
    place == file || place.split('/').next() != file.split('/').next()
}

#[test]
fn every_change_is_covered_and_no_pool_leaves_in_silence() {
    let (dir, resources) = (repository(), objects(RESOURCES));
    for resource in &resources {
        dir.write(&file_of(resource), serde_yaml::to_string(resource).unwrap());
    }
    dir.sh("touch argo/README && git add -A && git commit -qm deployers").ok();
    let plan = || dir.run("plan -k top --from-ref HEAD --deny roll,delete -o json");
    let rows = |report: &Value| -> Vec<Value> {
        report["pools"].as_array().unwrap().iter().map(|row| json!([row["namespace"], row["name"]])).collect()
    };
    let pools = rows(&plan().ok().json());
    assert_eq!(pools.len(), 8, "{pools:?}");
    let mutations = prop_oneof![
        1 => Just(Mutation::Remove),
        1 => Just(Mutation::RenameFile),
        2 => proptest::sample::select(vec!["top", "flux", "argo", "nowhere"]).prop_map(Mutation::MoveTo),
        1 => Just(Mutation::Rename),
        5 => any::<Index>().prop_map(Mutation::ChangeField),
    ];
    let check = |(at, mutation): (usize, Mutation)| {
        dir.sh("git checkout -q . && git clean -qfd").ok();
        let is_change = mutate(&dir, &resources[at], &mutation);
        let done = plan();
        let report = done.json();
        let is_covered =
            report["coverage"].as_array().unwrap().iter().any(|one| one["name"] == resources[at]["metadata"]["name"]);
        prop_assert_eq!(is_covered, is_change, "{}", report);
        prop_assert!(pools.iter().all(|pool| rows(&report).contains(pool)), "{report}");
        let is_gone = matches!(mutation, Mutation::Remove | Mutation::Rename | Mutation::MoveTo("nowhere"));
        prop_assert!(!is_gone || done.status == Some(1), "{report}");
        prop_assert!(is_change || done.status == Some(0), "{report}");
        Ok(())
    };
    let config = Config { cases: 100, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&(0..resources.len(), mutations), check).unwrap();
}
