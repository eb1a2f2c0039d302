//! A chart in place of a profile. `tests/system/charts` compares the bytes with Helm's.

use serde_json::json;

use crate::support::Dir;

const POOLS: &str = "chart/templates/pools.yaml";
const MACHINE: &str = "chart/templates/_machine.tpl";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {word: x{{ randAlpha 9 }} }\n";

/// A folder with the example chart as `chart`, and again as `old`.
fn two_charts() -> Dir {
    let dir = Dir::new();
    dir.sh("cp -r examples/chart chart && cp -r chart old").ok();
    dir
}

#[test]
fn the_chart_argument_chooses_between_files_and_a_profile() {
    let dir = two_charts();
    dir.sh("mv old kubernetes").ok();
    dir.run("template lab ./kubernetes").ok().says(&["# Source: docker-workers/"]);
    dir.run("template chart").ok().says(&["release-name-web"]);
    for chart in ["kubernetes", "./kubernetes --profile cozystack-1.6.2"] {
        dir.run(&format!("template kubernetes-demo {chart} -f examples/cluster.yaml")).ok().says(&["Kamaji"]);
    }
    dir.run("template kubernetes-demo repo/kubernetes -f examples/cluster.yaml").ok().warns(&["cozystack-1.6.2"]);
    dir.run("template lab ./absent").refuses(&["no chart at ./absent"]);
    dir.write("team/lab.yaml", "poolctl: {release: lab, chart: ../chart}\npools: {jobs: null}\n");
    let values = dir.run("values -f team/lab.yaml --all -o json").json();
    assert_eq!(values["pools"], json!({"web": {"replicas": 2, "image": "kindest/node:v1.33.4"}}));
    dir.run("groups list -f team/lab.yaml").ok().says(&["web", "DockerMachineTemplate"]);
    dir.run("groups scale web -f team/lab.yaml --max 3").refuses(&["needs a profile"]);
}

#[cfg(unix)]
#[test]
fn links_stay_inside_the_chart() {
    let dir = two_charts();
    dir.sh("ln -s ../kubeconfig chart/outside").ok();
    dir.run("template lab ./chart").refuses(&["chart/outside", "outside the chart"]);
    dir.write("chart/.helmignore", "outside\n");
    dir.run("template lab ./chart").ok();
    dir.sh("ln -s . chart/again").ok();
    dir.run("template lab ./chart").refuses(&["circle"]);
}

#[test]
fn faults_name_their_line() {
    let dir = two_charts();
    dir.write("chart/values.schema.json", r#"{"properties": {"kubernetesVersion": {"pattern": "^v"}}}"#);
    dir.write("mine.yaml", "\nkubernetesVersion: one\n");
    dir.run("template lab ./chart -f mine.yaml").refuses(&["mine.yaml:2", "^v"]);
    dir.write("chart/values.schema.json", r#"{"$ref": "other.json"}"#);
    dir.run("template lab ./chart").refuses(&["nothing outside the chart"]);
    dir.write("old/templates/bad.yaml", "a: 1\nb: 2\nc: {{ \"d: e\" }}\nf: 3\n");
    dir.run("template lab ./old").refuses(&["old/templates/bad.yaml:3", "valid YAML"]);
}

#[test]
fn an_upgrade_names_the_edits_that_roll() {
    let dir = two_charts();
    dir.edit(POOLS, "trunc 6", "trunc 8");
    dir.edit(POOLS, "    matchLabels: {}\n", "    matchLabels: {}\n  # Only a comment.\n");
    let causes = |dir: &Dir| {
        let row = dir.run("plan lab ./chart --from-chart ./old -o json").ok().pool("web");
        let place = |cause: &serde_json::Value| format!("{}:{}", cause["file"].as_str().unwrap(), cause["line"]);
        row["values"].as_array().unwrap().iter().map(place).collect::<Vec<_>>()
    };
    assert_eq!(causes(&dir), ["./chart/templates/pools.yaml:4"]);
    dir.edit(POOLS, "trunc 8", "trunc 6");
    dir.edit("chart/values.yaml", "node:v1.33.4", "node:v1.33.5");
    assert_eq!(causes(&dir), ["./chart/values.yaml:5"]);
    dir.edit("chart/values.yaml", "node:v1.33.5", "node:v1.33.4");
    dir.edit("chart/templates/_machine.tpl", ".image", ".image | upper");
    dir.run("plan lab ./chart --from-chart ./old").ok().says(&["_machine.tpl:", "kindest/node:v1.33.4 → KINDEST"]);
}

#[test]
fn a_value_is_a_cause_in_any_chart() {
    let dir = two_charts();
    dir.write("before.yaml", "pools: {web: {replicas: 2}}\n");
    dir.write("after.yaml", "pools:\n  web: {image: other}\n  jobs: null\n");
    let plan = dir.run("plan lab ./chart -f after.yaml --from-values before.yaml -o json").ok();
    let (web, jobs) = (plan.pool("web"), plan.pool("jobs"));
    assert_eq!((&web["action"], &web["causes"][0]), (&json!("roll"), &json!("pools.web.image")));
    assert_eq!((&jobs["action"], &jobs["causes"][0]), (&json!("delete"), &json!("pools.jobs")));
}

#[test]
fn chance_counts_only_where_it_describes_machines() {
    let dir = two_charts();
    dir.write("chart/templates/secret.yaml", SECRET);
    let reads = "      files: [{path: /word, contentFrom: {secret: {name: login, key: word}}}]\n      joinConf";
    dir.edit(POOLS, "      joinConf", reads);
    let first = dir.run("template lab ./chart").ok().warns(&["secret.yaml:4", "randAlpha"]);
    assert_ne!(first.out, dir.run("template lab ./chart").out);
    dir.write("applied.yaml", first.out);
    for old in ["--from applied.yaml", "--from-chart ./chart"] {
        assert_eq!(dir.run(&format!("plan lab ./chart {old} -o json")).ok().pool("web")["action"], "none");
    }
    dir.edit(MACHINE, "{{ .image | quote }}", "{{ now | date \"2006\" | quote }}");
    let plan = dir.run("plan lab ./chart --from-chart ./chart --deny roll").exits(1);
    plan.says(&["_machine.tpl:2", "rolls at every upgrade"]);
}

#[test]
fn an_unanswered_lookup_is_unknown_where_it_could_hide_a_change() {
    let dir = two_charts();
    let looked_up = "{{ dig \"data\" .image \"none\" (lookup \"v1\" \"ConfigMap\" \"default\" \"images\") }}";
    dir.edit(MACHINE, "{{ .image | quote }}", looked_up);
    let plan =
        |flags: &str| dir.run(&format!("plan lab ./chart --from-values examples/chart/values.yaml -o json {flags}"));
    let scaled = plan("--set pools.web.replicas=3").says(&["nothing answered the lookup of ConfigMap default/images"]);
    assert_eq!(scaled.pool("web")["action"], "update");
    assert_eq!(plan("--set pools.web.image=new --deny roll").exits(1).pool("web")["action"], "unknown");
    dir.write("state.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: images}\ndata: {new: found}\n");
    assert_eq!(plan("--set pools.web.image=new --state state.yaml").pool("web")["action"], "roll");

    // A lookup after the last of a pool's objects cannot reach them.
    dir.sh("rm -r chart && cp -r old chart").ok();
    dir.write(POOLS, dir.read(POOLS) + "---\n# {{ lookup \"v1\" \"Secret\" \"\" \"\" }}\n");
    assert_eq!(dir.run("plan lab ./chart --from-chart ./old -o json").pool("web")["action"], "none");
}

#[test]
fn stock_instance_types_answer_offline() {
    let dir = two_charts();
    let size = "{{ (lookup \"instancetype.kubevirt.io/v1beta1\" \"VirtualMachineClusterInstancetype\" \"\" .Values.type).spec \
                | required \"no such type\" | toJson }}";
    dir.write("chart/templates/size.yaml", format!("size: {size}"));
    dir.run("template lab ./chart --set type=u1.large").ok().says(&[r#"{"cpu":{"guest":2},"memory":{"guest":"8Gi"}}"#]);
    dir.run("template lab ./chart --set type=own").refuses(&["no such type", "--live"]);
}

#[test]
fn generate_refuses_chance_until_it_is_left_out() {
    let dir = two_charts();
    dir.write("chart/templates/secret.yaml", SECRET);
    let config = "version: 1\nreleases:\n- {release: lab, namespace: team, chart: chart}\n";
    dir.write("poolctl.yaml", config);
    dir.run("generate").refuses(&["Secret/login", "secret.yaml:4", "exclude: [Secret/login]"]);
    dir.write("poolctl.yaml", format!("{config}exclude: [Secret/log*]\n"));
    dir.run("generate").ok();
    dir.run("generate --check").ok();
    let written = dir.read("rendered/team/lab.yaml");
    assert!(written.contains("name: lab-web") && !written.contains("Secret"));
}

#[test]
fn parity_renders_both_sides_with_charts() {
    let dir = two_charts();
    dir.write("chart/values.yaml", "kubernetesVersion: v1.33.4\nnodeGroups: {web: {replicas: 2, image: a}}\n");
    dir.edit(POOLS, ".Values.pools", ".Values.nodeGroups");
    dir.write("old/values.yaml", "kubernetesVersion: v1.30.0\ncluster: ''\nreplicas: 1\nimage: ''\n");
    let alone = dir.read(POOLS).replace(".Values.nodeGroups", "dict \"web\" .Values");
    dir.write("old/templates/pools.yaml", alone.replace(".Release.Name", ".Values.cluster"));
    dir.run("parity lab ./chart --pool-chart ./old").ok().says(&["parity holds"]);
    dir.write("web.yaml", "kubernetesVersion: v1.33.4\ncluster: lab\nreplicas: 2\nimage: b\n");
    let pool = dir.run("parity lab ./chart --pool-chart ./old --pool-values web=web.yaml -o json").exits(1).pool("web");
    assert_eq!((&pool["replacesVms"], &pool["causes"]), (&json!(true), &json!(["image"])));
}

#[test]
fn a_digest_is_pulled_by_reference_and_only_once() {
    let dir = Dir::new();
    dir.program("helm", "echo \"$*\" >> asked; tar -czf \"$3/chart.tgz\" -C examples chart");
    let digest = format!("sha256:{}", "7".repeat(64));
    let source = format!(
        "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {{name: lab, namespace: lab}},
          spec: {{url: 'oci://registry.invalid/openstack-cluster', ref: {{digest: '{digest}'}}}}}}"
    );
    let release = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: lab, namespace: lab},
        spec: {chartRef: {kind: OCIRepository, name: lab}}}";
    dir.write("lab.yaml", format!("{source}\n---\n{release}\n"));
    for _ in 0..2 {
        dir.run("template -f lab.yaml --pull").ok().says(&["MachineDeployment"]);
    }
    let asked = dir.read("asked");
    assert!(asked.ends_with(&format!(" oci://registry.invalid/openstack-cluster@{digest}\n")), "{asked}");
    assert!(asked.lines().count() == 1 && !asked.contains("--version"), "{asked}");
}
