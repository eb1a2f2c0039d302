//! `--live` and `state`.

use serde_json::json;

use crate::support::{eventually, find, name, of_kind};

#[test]
fn live_and_saved_state_agree_and_each_pool_keeps_its_own_old_template() {
    let (dir, _server) = crate::cluster();
    let input = |pool: &str| format!("kubernetes-nodes-demo-{pool} -f examples/pool.yaml");
    let mut old = Vec::new();
    for pool in ["gpu", "gpu-large"] {
        let objects =
            dir.run(&format!("template {} --set diskSize=1Gi -s templates/nodegroup.yaml", input(pool))).objects();
        let (mut template, deployment) =
            (find(&objects, "KubevirtMachineTemplate", "").clone(), find(&objects, "MachineDeployment", ""));
        template["metadata"]["annotations"] =
            json!({"meta.helm.sh/release-name": format!("kubernetes-nodes-demo-{pool}")});
        template["metadata"]["ownerReferences"] = json!([{"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "name": "kubernetes-demo", "uid": "1"}]);
        let spec = &deployment["spec"];
        let set = json!({
            "apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "MachineSet", "metadata": {"name": format!("{}-x7k2p", name(deployment))},
            "spec": {"clusterName": spec["clusterName"], "selector": spec["selector"], "template": spec["template"]},
        });
        dir.write("old.json", format!("{template}\n{set}"));
        dir.sh(&format!("kubectl create -f old.json && poolctl template {} | kubectl apply -f -", input(pool))).ok();
        old.push(name(&template).to_owned());
    }
    dir.run("state -n tenant-demo > state.yaml").ok();
    for (pool, own) in ["gpu", "gpu-large"].into_iter().zip(old) {
        let live = dir.run(&format!("template {} --live", input(pool))).ok();
        assert_eq!(live.out, dir.run(&format!("template {} --state state.yaml", input(pool))).ok().out);
        assert_eq!(
            of_kind(&live.objects(), "KubevirtMachineTemplate").into_iter().skip(1).map(name).collect::<Vec<_>>(),
            [own]
        );
    }

    dir.sh("kubectl create secret generic kubernetes-classic-patch-containerd --from-literal ghcr.io.toml=hunter2 --save-config").ok();
    let state = dir.run("state -f examples/kubeadm.yaml").ok().says(&["ghcr.io.toml"]).out;
    assert!(!state.contains("aHVudGVyMg"));
    dir.run("template -f examples/kubeadm.yaml --live").ok().says(&["certs.d/ghcr.io/hosts.toml"]);

    dir.sh("kubectl create serviceaccount nobody && kubectl config set-credentials test --token $(kubectl create token nobody)").ok();
    dir.run("template -f examples/pool.yaml --live").refuses(&["Forbidden"]);
}

#[test]
fn a_dry_run_finds_what_only_a_policy_refuses_and_changes_nothing() {
    let (dir, _server) = crate::cluster();
    let input = "-f examples/pool.yaml";
    dir.write("policy.yaml", POLICY);
    dir.sh(&format!("poolctl template {input} | kubectl apply -f - && kubectl apply -f policy.yaml")).ok();
    let stored =
        || dir.sh("kubectl get machinedeployments,machinehealthchecks,kubevirtmachinetemplates -o yaml").ok().out;
    let before = stored();
    let gate =
        |most: u32, flag: &str| dir.run(&format!("plan {input} --set maxReplicas={most} --live --deny blocked {flag}"));
    // The server takes a moment to load a policy.
    assert!(eventually(|| gate(50, "--server-dry-run").out.contains("blocked")));
    gate(50, "--server-dry-run").exits(1).says(&["no pool may have 50 machines"]);
    gate(50, "").ok();
    gate(7, "--server-dry-run").ok().says(&["update"]);
    gate(7, "--server-dry-run --set diskSize=300Gi").ok().says(&["roll"]);
    assert_eq!(stored(), before);

    let reader = "kubectl create serviceaccount reader && kubectl create clusterrole reader --verb get,list --resource '*.*' \
        && kubectl create clusterrolebinding reader --clusterrole reader --serviceaccount tenant-demo:reader \
        && kubectl config set-credentials test --token $(kubectl create token reader)";
    dir.sh(reader).ok();
    gate(7, "--server-dry-run").refuses(&["cannot patch"]);
}

const POLICY: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: size}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: [machinedeployments]}]
  validations:
    - expression: object.metadata.annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"] != "50"
      message: no pool may have 50 machines
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: size}
spec: {policyName: size, validationActions: [Deny]}
"#;
