//! Labels, taints and the other group settings, on each way of joining.

use serde_json::{Value, json};

use crate::support::{Dir, find, name, of_kind};
use crate::{CLUSTER, EXTENDED};

const VSPHERE: &str = "-f examples/vsphere.yaml";

#[test]
fn extensions_that_are_not_used_change_no_byte() {
    let dir = Dir::new();
    for example in ["cluster", "pool", "kubeadm"] {
        let render = |more: &str| dir.run(&format!("template -f examples/{example}.yaml {more}")).ok().out;
        assert_eq!(render("--set poolctl.extensions=true"), render(""));
    }
}

#[test]
fn each_label_goes_the_way_that_works() {
    let labels = r#"{"a": "yes", "x.node-restriction.kubernetes.io/b": "1", "topology.kubernetes.io/zone": "z"}"#;
    let objects = Dir::new()
        .run(&format!("template {VSPHERE} --set clusterApiVersion=v1beta1 --set-json 'nodeGroups.db.labels={labels}'"))
        .objects();
    let joining = &find(&objects, "KubeadmConfigTemplate", "db")["spec"]["template"]["spec"]["joinConfiguration"]["nodeRegistration"];
    assert_eq!(joining["kubeletExtraArgs"]["node-labels"], "a=yes,topology.kubernetes.io/zone=z");
    assert_eq!(
        (&joining["taints"], &joining["name"]),
        (&json!([{"key": "dedicated", "value": "db", "effect": "NoSchedule"}]), &json!("{{ local_hostname }}"))
    );
    let on_machine = &find(&objects, "MachineDeployment", "db")["spec"]["template"]["metadata"]["labels"];
    assert_eq!((&on_machine["x.node-restriction.kubernetes.io/b"], &on_machine["a"]), (&json!("1"), &Value::Null));
}

#[test]
fn replace_names_the_bootstrap_template_by_content_and_in_place_does_not() {
    let dir = Dir::new();
    for input in [VSPHERE, EXTENDED] {
        let reference = |mode: &str, tier: &str| {
            let objects = dir
                .run(&format!(
                    "template {input} --set nodeGroups.db.nodeUpdates={mode},nodeGroups.db.labels.tier={tier}"
                ))
                .objects();
            find(&objects, "MachineDeployment", "db")["spec"]["template"]["spec"]["bootstrap"]["configRef"]["name"]
                .clone()
        };
        assert_ne!(reference("replace", "a"), reference("replace", "b"));
        assert_eq!(reference("in-place", "a"), reference("in-place", "b"));
    }
}

#[test]
fn changing_the_api_version_changes_no_name() {
    let dir = Dir::new();
    let [a, b] = ["v1beta1", "v1beta2"]
        .map(|version| dir.run(&format!("template {VSPHERE} --set clusterApiVersion={version}")).objects());
    assert_eq!(a.iter().map(name).collect::<Vec<_>>(), b.iter().map(name).collect::<Vec<_>>());
}

#[test]
fn groups_that_share_a_machine_configuration_have_their_own_objects() {
    let objects = Dir::new().run(&format!("template {VSPHERE} --set nodeGroups.db.machine=null")).objects();
    for kind in ["VSphereMachineTemplate", "KubeadmConfigTemplate", "MachineDeployment", "MachineHealthCheck"] {
        assert_eq!(of_kind(&objects, kind).len(), 2);
    }
    let fixed = find(&objects, "MachineDeployment", "db");
    assert_eq!((&fixed["spec"]["replicas"], &fixed["metadata"]["annotations"]), (&json!(3), &Value::Null));
    assert!(find(&objects, "Deployment", "").to_string().contains("clusterapi:namespace=clusters,clusterName=prod"));
    assert!(of_kind(&objects, "ClusterRole").is_empty());
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let dir = Dir::new();
    let many =
        (0..20).map(|index| format!("nodeGroups.db.labels.k{index}={}", "v".repeat(60))).collect::<Vec<_>>().join(",");
    for (change, word) in [
        ("nodeGroups.db.labels.a=true", "--set-string"),
        ("nodeGroups.db.labels.a=b c", "not a valid value"),
        ("nodeGroups.db.labels.-a=b", "not a valid label key"),
        ("nodeGroups.db.taints[0].effect=noschedule", "did you mean \"NoSchedule\""),
        ("nodeGroups.db.taints[1].key=dedicated,nodeGroups.db.taints[1].effect=NoSchedule", "listed twice"),
        ("nodeGroups.general.minReplicas=0", "must keep a node"),
        ("nodeGroups.general=null", "cannot be removed"),
        ("nodeGroups.general.taints[0].key=a,nodeGroups.general.taints[0].effect=NoExecute", "only PreferNoSchedule"),
        ("defaultNodeGroup=null,nodeGroups.general=null", "system pods could run nowhere"),
        ("nodeGroups.db.machineConfig=standrd", "did you mean \"standard\""),
        ("nodeGroups.db.machine.numCPUs=1", "at least 2"),
        ("machineConfigs.standard.template=null", "template is required"),
        ("nodeGroups.db.maxSurge=0", "both zero"),
        ("kubeadm.kubeletExtraArgs.node-labels=a", "use a group's labels"),
        ("version=v1.33", "a full version"),
        (&many, "1024"),
    ] {
        dir.run(&format!("template {VSPHERE} --set '{change}'")).refuses(&[word]);
    }
    dir.run("template -f examples/cloudstack.yaml --set machineConfigs.medium.networks[0].id=a")
        .refuses(&["name is required"]);
    dir.run(&format!("template {CLUSTER} --set nodeGroups.db.taints[0].key=a")).ok().warns(&["poolctl.extensions"]);
}
