//! Rancher's provisioning Cluster and its machine configs.

use super::{Manifest, plan, verdicts};
use crate::support::objects;

const CLUSTER: &str = "
apiVersion: provisioning.cattle.io/v1
kind: Cluster
metadata: {name: edge, namespace: fleet-default}
spec:
  kubernetesVersion: v1.33.4+rke2r1
  rkeConfig:
    machinePools:
      - {name: plane, quantity: 3, etcdRole: true, controlPlaneRole: true, machineConfigRef: {kind: Amazonec2Config, name: small}}
      - {name: web, quantity: 4, workerRole: true, machineConfigRef: {kind: Amazonec2Config, name: large}}
---
{apiVersion: rke-machine-config.cattle.io/v1, kind: Amazonec2Config, metadata: {name: small, namespace: fleet-default}, instanceType: t3.small}
---
{apiVersion: rke-machine-config.cattle.io/v1, kind: Amazonec2Config, metadata: {name: large, namespace: fleet-default}, instanceType: t3.large}
---
{apiVersion: rke-machine-config.cattle.io/v1, kind: Amazonec2Config, metadata: {name: twin, namespace: fleet-default}, instanceType: t3.large}
";

#[test]
fn each_pool_is_judged_by_what_rancher_does() {
    let old = Manifest(objects(CLUSTER));
    for (edit, wanted) in [
        ("Amazonec2Config:large instanceType t3.xlarge", "edge-web=roll"),
        ("Amazonec2Config:large metadata>labels {team: a}", ""),
        ("Amazonec2Config:large zone ''", ""),
        ("Amazonec2Config:large", "edge-web=unknown"),
        ("Amazonec2Config:twin instanceType t3.xlarge", "twin=unknown"),
        ("Cluster WEB>machineConfigRef>name twin", "edge-web=update"),
        ("Cluster WEB>machineConfigRef>name small", "edge-web=roll"),
        ("Cluster WEB>quantity 6", "edge-web=update"),
        ("Cluster WEB>quantity 2", "edge-web=shrink"),
        ("Cluster WEB>etcdRole true", "edge-web=unknown"),
        ("Cluster WEB>name shop", "edge-shop=create edge-web=delete"),
        ("Cluster spec>kubernetesVersion v1.34.1+rke2r1", "edge-plane=update edge-web=update"),
        ("Cluster spec>rkeConfig>etcdSnapshotRestore {name: a}", "edge-plane=unknown edge-web=unknown"),
        ("Cluster", "edge-plane=delete edge-web=delete"),
    ] {
        let new = old.with(&edit.replace("WEB", "spec>rkeConfig>machinePools>1"));
        assert_eq!(verdicts(&plan(&old, &new, "-o json")), wanted, "{edit}");
    }
}

#[test]
fn a_cluster_without_pools_still_has_nodes_to_lose() {
    let old = Manifest(objects(CLUSTER)).with("Cluster spec>rkeConfig {}");
    assert_eq!(verdicts(&plan(&old, &old.with("Cluster"), "-o json")), "edge=delete");
}

#[test]
fn a_credential_in_a_config_is_hidden() {
    let old = Manifest(objects(CLUSTER));
    let done = plan(&old, &old.with("Amazonec2Config:large secretKey hunter2hunter2"), "-v").ok();
    assert!(done.out.contains("roll") && !done.out.contains("hunter2"), "{}", done.out);
}
