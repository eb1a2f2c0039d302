//! `groups`.

use serde_json::json;

use crate::CLUSTER;
use crate::support::Dir;

const HEAD: &str = "# mine\npoolctl: {release: kubernetes-a, namespace: tenant-a, extensions: true}\n";

#[test]
fn add_then_remove_gives_the_file_back() {
    let dir = Dir::new();
    let cluster = dir.read("examples/cluster.yaml").replacen("poolctl:\n", "poolctl:\n  extensions: true\n", 1);
    let utf16: Vec<u8> = [0xFEFF].into_iter().chain(cluster.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        cluster.clone(),
        cluster.replace('\n', "\r\n"),
        format!("\u{feff}{}", cluster.trim_end()),
        dir.read("examples/docker.yaml"),
        dir.read("examples/vsphere.yaml"),
        dir.read("examples/cloudstack.yaml"),
        HEAD.to_owned(),
        format!("{HEAD}nodeGroups: {{}} # none yet\nhost: h\n"),
        format!("{HEAD}nodeGroups:\n"),
        format!("{HEAD}nodeGroups: {{a: {{maxReplicas: 1}}}}\n"),
        format!(
            "{HEAD}x-base: &base\n    maxReplicas: 2\nnodeGroups:\n    a:\n        <<: *base\n\n    # about b\n    b: *base\n\n# the end\n"
        ),
        format!("{HEAD}---\nnodeGroups:\n  a:\n    roles:\n    - x # why\n...\n"),
        HEAD.replace("true}", "true, profile: cozystack-1.5.4}"),
        "{\n  \"poolctl\": {\"extensions\": true},\n  \"nodeGroups\": {\n    \"a\": {}\n  }\n}\n".to_owned(),
        dir.read("examples/fleet/clusters/staging.yaml") + "  poolctl: {extensions: true}\n",
    ];
    for original in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        dir.write("v.yaml", &original);
        let shown = String::from_utf8_lossy(&original);
        let added = dir.run("groups add new -f v.yaml --max 4 --min 1 --label a=yes --taint k=v:NoSchedule --deny delete,roll -o json").ok();
        assert_eq!(added.pool("new")["action"], "create", "{shown}");
        let listed = dir.run("groups list -f v.yaml -o json").json();
        assert!(
            listed["groups"].as_array().unwrap().iter().any(|group| group["labels"] == json!({"a": "yes"})),
            "{shown}"
        );
        assert_eq!(dir.run("groups remove new -f v.yaml -o json").ok().pool("new")["action"], "delete");
        assert_eq!(String::from_utf8_lossy(&std::fs::read(dir.path("v.yaml")).unwrap()), shown);
    }
}

#[test]
fn set_changes_only_what_it_must() {
    let dir = Dir::new();
    let original = dir
        .read("examples/vsphere.yaml")
        .replace("tier: db", "tier: 'db' # why")
        .replace("- key: dedicated", "- key: dedicated # ours");
    dir.write("v.yaml", &original);
    dir.run("groups set db -f v.yaml --label tier=no --label n=010 --taint b:NoExecute --replicas 4")
        .ok()
        .says(&["roll"]);
    let wanted =
        original.replace("'db' # why", "'no' # why\n      \"n\": \"010\"").replace("replicas: 3", "replicas: 4")
            + "      - key: b\n        effect: NoExecute\n";
    assert_eq!(dir.read("v.yaml"), wanted);
    dir.run("groups set db -f v.yaml --label tier=db --label n- --taint b- --replicas 3").ok();
    assert_eq!(dir.read("v.yaml"), original);
    dir.run("groups set general -f v.yaml --label a=b --taint a:PreferNoSchedule --role edge").ok();
    dir.run("groups set general -f v.yaml --remove-label a --remove-taint a:PreferNoSchedule --remove-role edge").ok();
    assert_eq!(dir.read("v.yaml"), original);
}

#[test]
fn a_comment_in_a_flow_collection_stays_with_its_member() {
    let dir = Dir::new();
    let [a, b, c] = ["a", "b", "c"].map(|key| format!("{{key: {key}, effect: PreferNoSchedule}}"));
    let both = format!("taints: [\n      {a}, # A\n      {b} # B\n    ]");
    let cases = [
        (
            "labels: {\n      a: x, # A\n      b: x # B\n    }",
            "--label c=x",
            "labels: {\n      a: x, # A\n      b: x, # B\n      c: x\n    }",
        ),
        ("labels: {\n      a: x, # A\n    }", "--label c=x", "labels: {\n      a: x, # A\n      c: x,\n    }"),
        ("labels: {\n      a: x, # A\n      b: x # B\n    }", "--label b-", "labels: {\n      a: x # A\n    }"),
        (
            "labels: {\n      a: x, # A\n      # B\n      b: x\n    }",
            "--label a-",
            "labels: {\n      # B\n      b: x\n    }",
        ),
        ("labels: {a: x, # A\n      b: x, # B\n      c: x}", "--label b-", "labels: {a: x, # A\n      c: x}"),
        ("labels: {a: x, # A\n      b: x}", "--label b-", "labels: {a: x # A\n      }"),
        ("labels: {a: x, b: x # both\n    }", "--label b-", "labels: {a: x # both\n    }"),
        (&both, "--taint a-", &format!("taints: [\n      {b} # B\n    ]")),
        (&both, "--taint c:PreferNoSchedule", &format!("taints: [\n      {a}, # A\n      {b}, # B\n      {c}\n    ]")),
    ];
    for (before, edit, after) in cases {
        for newline in ["\n", "\r\n"] {
            let file = |member: &str| format!("{HEAD}nodeGroups:\n  g:\n    {member}\n").replace('\n', newline);
            dir.write("v.yaml", file(before));
            dir.run(&format!("groups set g -f v.yaml {edit}")).ok();
            assert_eq!(dir.read("v.yaml"), file(after), "{edit}");
        }
    }
}

#[test]
fn removing_the_last_group_warns_once() {
    let dir = Dir::new();
    dir.write("base.yaml", format!("{HEAD}nodeGroups: {{a: {{maxReplicas: 1}}}}\n"));
    dir.write("top.yaml", "nodeGroups: {a: {maxReplicas: 2}}\n");
    for files in ["-f base.yaml -f top.yaml", "-f base.yaml"] {
        let done = dir.run(&format!("groups remove a {files}")).ok();
        assert_eq!(done.err.matches("no group is left").count(), 1, "{}", done.err);
    }
}

#[test]
fn the_charts_own_group_is_never_reset_unasked() {
    let dir = Dir::new();
    dir.write("v.yaml", format!("{HEAD}nodeGroups: {{md0: {{maxReplicas: 1}}}}\n"));
    dir.run("groups remove md0 -f v.yaml").refuses(&["only group", "small defaults"]);
    for original in [HEAD.to_owned(), HEAD.replace("true}", "true, profile: cozystack-1.5.4}")] {
        dir.write("v.yaml", &original);
        dir.run("groups add md0 -f v.yaml").refuses(&["exists already"]);
        dir.run("groups set md0 -f v.yaml --label a=b").ok();
        dir.run("groups list -f v.yaml").ok().says(&["ingress-nginx", "a=b"]);
        dir.run("groups set md0 -f v.yaml --label a-").ok();
        assert_eq!(dir.read("v.yaml"), original);
    }
}

#[test]
fn a_line_that_is_changed_keeps_its_place_and_its_comment() {
    let dir = Dir::new();
    let original = "poolctl: {release: a, namespace: t, profile: capi-docker}\nversion: v1.33.1\nnodeGroups:
  # The spare one.
  spare:
    replicas: 1
    # maxSurge: 2
  # The usual one.
  main: {replicas: 1}
  db:
    replicas: 3 # a quorum
    labels:
      tier: db # for the operator
      zone: a
    taints:
      - key: db # ours
        effect: NoSchedule # for now
      - {key: b, effect: NoSchedule}
";
    for (edit, old, new) in [
        ("set db --label tier- --label layer=db", "tier: db", "layer: db"),
        ("set db --taint db- --taint db:NoExecute", "NoSchedule # for", "NoExecute # for"),
        ("set db --taint db=x:NoSchedule", "# for now\n", "# for now\n        value: x\n"),
        ("scale db --min 2 --max 5", "replicas: 3 # a quorum", "minReplicas: 2 # a quorum\n    maxReplicas: 5"),
        ("remove spare", "  # The spare one.\n  spare:\n    replicas: 1\n    # maxSurge: 2\n", ""),
        ("set spare --role a", "    # maxSurge: 2\n", "    roles:\n      - a\n    # maxSurge: 2\n"),
        (
            "set main --default",
            "{key: b, effect: NoSchedule}\n",
            "{key: b, effect: NoSchedule}\ndefaultNodeGroup: main\n",
        ),
    ] {
        dir.write("v.yaml", original);
        dir.run(&format!("groups {edit} -f v.yaml")).ok();
        assert_eq!(dir.read("v.yaml"), original.replace(old, new), "{edit}");
    }
}

#[test]
fn an_edit_that_another_layer_would_undo_is_refused() {
    let dir = Dir::new();
    dir.write("top.yaml", "defaultNodeGroup: general\n");
    dir.run("groups add new --default --min 1 --max 2 -f examples/vsphere.yaml -f top.yaml")
        .refuses(&["defaultNodeGroup would not be what was asked", "top.yaml:1"]);
}

#[test]
fn list_takes_the_configuration_that_is_here() {
    Dir::new().sh("cd examples/fleet && poolctl groups list").ok().says(&["kubernetes-prod", "kubernetes-staging"]);
}

#[test]
fn scale_means_the_default_group_and_switches_between_bounds_and_a_count() {
    let dir = Dir::new();
    let group = |file: &str, name: &str| {
        dir.run(&format!("values -f examples/{file}.yaml -o json")).json()["nodeGroups"][name].take()
    };
    dir.run("groups scale -f examples/vsphere.yaml --replicas 4").ok();
    assert_eq!(group("vsphere", "general"), json!({"machineConfig": "standard", "replicas": 4, "roles": ["worker"]}));
    dir.run("groups scale -f examples/vsphere.yaml --max 9").ok();
    assert_eq!(
        group("vsphere", "general"),
        json!({"machineConfig": "standard", "minReplicas": 4, "maxReplicas": 9, "roles": ["worker"]})
    );
    dir.run(&format!("groups scale gpu {CLUSTER} --replicas 2 --strict")).ok();
    assert_eq!(
        (&group("cluster", "gpu")["minReplicas"], &group("cluster", "gpu")["maxReplicas"]),
        (&json!(2), &json!(2))
    );
    dir.run("groups scale -f examples/pool.yaml --max 7").ok();
    assert!(dir.read("examples/pool.yaml").contains("\nmaxReplicas: 7\n"));
}

#[test]
fn a_refused_or_dry_edit_leaves_the_file_untouched() {
    let dir = Dir::new();
    dir.write("examples/shared.yaml", format!("{HEAD}nodeGroups:\n  a: &a\n    maxReplicas: 2\n  b: *a\n"));
    let before = dir.sh("cksum examples/*.yaml; ls -A examples").out;
    for (edit, word) in [
        ("remove general -f examples/vsphere.yaml", "cannot be removed"),
        ("scale -f examples/vsphere.yaml --min 9", "above maxReplicas"),
        ("set db -f examples/vsphere.yaml --label app.kubernetes.io/name=a", "stop the kubelet"),
        ("set db -f examples/vsphere.yaml --remove-label absent", "no label"),
        ("add db -f examples/vsphere.yaml", "exists already"),
        ("add 'a: b' -f examples/cluster.yaml", "not a valid pool name"),
        ("set db -f examples/cluster.yaml --label a=b", "poolctl.extensions"),
        ("scale -f examples/cluster.yaml --max 2", "defaultNodeGroup"),
        ("set db -f examples/cluster.yaml --disk-size 1Gi --set nodeGroups.db.diskSize=200Gi", "is not saved"),
        ("scale a -f examples/shared.yaml --max 3", "through an anchor"),
        ("remove a -f examples/shared.yaml", "alias"),
    ] {
        dir.run(&format!("groups {edit}")).refuses(&[word]);
    }
    dir.run(&format!("groups set gpu {CLUSTER} --instance-type u1.large --dry-run"))
        .ok()
        .warns(&["changes no rendered object"]);
    dir.run(&format!("groups remove db {CLUSTER} --dry-run")).ok().says(&["delete"]);
    dir.run(&format!("groups set db {CLUSTER} --disk-size 1Gi --deny roll")).exits(1);
    assert_eq!(dir.sh("cksum examples/*.yaml; ls -A examples").out, before);
}

#[test]
fn a_group_that_another_layer_has_is_removed_with_null() {
    let dir = Dir::new();
    dir.write("top.yaml", "nodeGroups:\n  db:\n    maxReplicas: 9\n");
    dir.run(&format!("groups remove db {CLUSTER} -f top.yaml")).ok().warns(&["chart does not"]).says(&["delete"]);
    assert_eq!(dir.read("top.yaml"), "nodeGroups:\n  db: null\n");
    dir.run("groups remove md0 -f examples/kubeadm.yaml").ok().says(&["delete"]);
    assert!(dir.read("examples/kubeadm.yaml").contains("  md0: null # this chart"));
}

#[test]
fn edits_at_once_lose_none() {
    let dir = Dir::new();
    dir.sh(&format!("for n in 1 2 3 4 5 6 7 8; do poolctl groups add g$n {CLUSTER} & done; wait")).ok();
    assert_eq!(dir.run(&format!("groups list {CLUSTER} -o json")).json()["groups"].as_array().unwrap().len(), 11);
}

#[test]
fn list_has_totals_and_with_state_the_nodes() {
    let dir = Dir::new();
    let head = "apiVersion: cluster.x-k8s.io/v1beta1\nkind";
    dir.write("state.yaml", format!(
        "{head}: MachineDeployment\nmetadata: {{name: kubernetes-demo-db, namespace: tenant-demo}}\nspec: {{replicas: 3}}\nstatus: {{readyReplicas: 2}}\n---\n\
         {head}: Machine\nmetadata: {{name: m, namespace: tenant-demo, labels: {{cluster.x-k8s.io/deployment-name: kubernetes-demo-db}}}}\nstatus: {{nodeRef: {{name: db-1}}}}\n"
    ));
    dir.run(&format!("groups list {CLUSTER} --state state.yaml")).ok().says(&["2/3", "db-1"]);
    let totals = dir.run(&format!("groups list {CLUSTER} -o json")).json()["totals"].take();
    assert_eq!(
        (&totals["min"]["nodes"], &totals["max"]["cpus"], &totals["max"]["gpus"]),
        (&json!(4), &json!(66), &json!(5))
    );
}
