//! Changes that are easy to misjudge, made to `testdata/owners`.

use serde_json::Value;

use crate::support::Dir;

/// The owners in one API version, with the objects that they refer to.
fn owners(version: &str) -> String {
    let read = |name: &str| std::fs::read_to_string(format!("{}/testdata/owners/{name}.yaml", crate::support::ROOT));
    format!("{}---\n{}", read(version).unwrap(), read("providers").unwrap())
}

#[track_caller]
fn edited(manifest: &str, old: &str, new: &str) -> String {
    assert!(manifest.contains(old), "no {old:?}");
    manifest.replace(old, new)
}

/// Each row that is not `none`, as `name: action`.
#[track_caller]
fn verdicts(old: &str, new: &str) -> Vec<String> {
    verdicts_against("--from", old, new)
}

#[track_caller]
fn verdicts_against(flag: &str, old: &str, new: &str) -> Vec<String> {
    let dir = Dir::new();
    dir.write("old.yaml", old);
    dir.write("new.yaml", new);
    let report = dir.run(&format!("plan {flag} old.yaml --to new.yaml -n fleet -o json")).ok().json();
    let rows = report["pools"].as_array().unwrap();
    assert!(!rows.is_empty());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let changed = rows.iter().filter(|row| row["action"] != "none");
    changed.map(|row| format!("{}: {}", text(&row["name"]), text(&row["action"]))).collect()
}

const QUIET: [&str; 0] = [];

#[test]
fn another_api_version_or_format_is_no_change() {
    let (first, second) = (owners("v1beta1"), owners("v1beta2"));
    assert_eq!(verdicts(&first, &second), QUIET);
    assert_eq!(verdicts(&second, &first), QUIET);
    for manifest in [first, second] {
        let mut items = crate::support::objects(&manifest);
        items.reverse();
        items.iter_mut().for_each(Value::sort_all_objects);
        let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items});
        assert_eq!(verdicts(&manifest, &list.to_string()), QUIET);
    }
}

#[test]
fn fields_that_a_conversion_drops_are_no_change() {
    let (first, second) = (owners("v1beta1"), owners("v1beta2"));
    let settings = "    clusterConfiguration:\n      clusterName: alpha\n      networking: {podSubnet: 10.8.0.0/16}\n      apiServer:";
    let with_more = edited(&first, "    clusterConfiguration:\n      apiServer:", settings);
    let with_more = edited(&with_more, "  minReadySeconds: 30", "  minReadySeconds: 30\n  revisionHistoryLimit: 5");
    assert_eq!(verdicts(&with_more, &second), QUIET);
    assert_eq!(verdicts(&second, &with_more), QUIET);
    assert_eq!(verdicts(&first, &with_more), ["alpha-control: blocked", "alpha-workers: update"]);
}

#[test]
fn a_control_plane_rolls_for_any_difference_in_its_flags() {
    let (first, second) = (owners("v1beta1"), owners("v1beta2"));
    assert_eq!(verdicts(&first, &edited(&first, "event-ttl: 2h", "event-ttl: 120m")), ["alpha-control: roll"]);

    let in_order = r#"[{name: event-ttl, value: 2h}, {name: profiling, value: "false"}"#;
    let reordered = edited(&second, in_order, r#"[{name: profiling, value: "false"}, {name: event-ttl, value: 2h}"#);
    assert_eq!(verdicts(&second, &reordered), ["alpha-control: roll"]);
    assert_eq!(verdicts(&first, &reordered), ["alpha-control: roll"]);
    assert_eq!(verdicts_against("--state", &stored(&second), &reordered), ["alpha-control: roll"]);

    let with_a_bare_flag = edited(&second, in_order, &format!("{in_order}, {{name: strict}}"));
    assert_eq!(verdicts(&second, &with_a_bare_flag), ["alpha-control: roll"]);
}

/// The owners, where the class has a patch that sets the workers' `field` from the Go template `text`.
fn with_patch(field: &str, text: &str) -> String {
    let patch = format!("{field}, valueFrom: {{template: '{text}'}}");
    edited(&owners("v1beta1"), "customImage, valueFrom: {variable: image}", &patch)
}

#[test]
fn a_topology_rolls_for_a_respelled_value() {
    let old = edited(&with_patch("bootstrapTimeout", "{{ .image }}"), "value: first", "value: 2m");
    assert_eq!(verdicts(&old, &edited(&old, "value: 2m", "value: 120s")), ["beta-main: roll"]);
}

/// `manifest` as a server gives it back.
fn stored(manifest: &str) -> String {
    edited(manifest, "\nmetadata: {", "\nmetadata: {uid: some, namespace: fleet, ")
}

#[test]
fn what_a_server_fills_into_the_template_of_a_class_is_no_change() {
    let manifest = edited(&owners("v1beta1"), "DockerMachineTemplate", "OtherMachineTemplate");
    let live = stored(&edited(&manifest, "    spec: {customImage:", "    spec: {tenancy: shared, customImage:"));
    assert_eq!(verdicts_against("--state", &live, &manifest), QUIET);
}

#[test]
fn a_patch_that_hands_on_all_variables_reads_each_of_them() {
    let loops = "{{ range .zones }}{{ . }}{{ end }}";
    for (text, expected) in [
        (loops.to_owned(), &QUIET[..]),
        (format!(r#"{loops}{{{{ index . "image" }}}}"#), &["beta-main: roll"]),
        (r#"{{ range until 1 }}{{ index $ "image" }}{{ end }}"#.to_owned(), &["beta-main: roll"]),
    ] {
        let old = with_patch("customImage", &text);
        assert_eq!(verdicts(&old, &edited(&old, "value: first", "value: second")), expected, "{text}");
    }
}

#[test]
fn an_edit_of_a_class_reaches_all_who_use_it() {
    let manifest = owners("v1beta1");
    let renamed = edited(&manifest, "      - class: worker", "      - class: labourer");
    assert_eq!(verdicts(&manifest, &renamed), ["beta: blocked", "beta-main: blocked", "plain: blocked"]);

    let other = "---\napiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: other}\nspec:\n  topology: \
                 {class: plain, version: v1.32.3, workers: {machineDeployments: [{name: main, class: worker}]}}\n";
    let live = stored(&format!("{manifest}{other}"));
    assert_eq!(verdicts_against("--state", &live, &manifest), QUIET);
    let moved = edited(&manifest, "      - class: worker", "      - class: worker\n        failureDomain: east");
    assert_eq!(verdicts_against("--state", &live, &moved), ["beta-main: roll", "other-main: roll"]);
}

#[test]
fn a_field_beside_the_body_of_a_template_is_unknown_unless_its_provider_has_it() {
    let manifest = owners("v1beta1");
    let beside = |manifest: &str, field: &str| {
        edited(
            manifest,
            "{name: talos}\nspec:\n  template:",
            &format!("{{name: talos}}\nspec:\n  {field}\n  template:"),
        )
    };
    assert_eq!(verdicts(&manifest, &beside(&manifest, "stray: 1")), ["hosted-workers: unknown"]);

    let metal = edited(&manifest, "DockerMachineTemplate", "Metal3MachineTemplate");
    let reused = edited(&metal, "{name: small}\nspec:", "{name: small}\nspec:\n  nodeReuse: false");
    assert_eq!(verdicts_against("--state", &stored(&reused), &metal), QUIET);
}

#[test]
fn machines_go_with_their_namespace_or_the_definition_of_their_owner() {
    let manifest = owners("v1beta1");
    let without = |document: &str| verdicts(&format!("{manifest}---\n{document}\n"), &manifest);
    let all = without("{apiVersion: v1, kind: Namespace, metadata: {name: fleet}}");
    assert!(all.len() == 13 && all.iter().all(|row| row.ends_with(": delete")), "{all:?}");
    assert_eq!(without("{apiVersion: v1, kind: Namespace, metadata: {name: other}}"), QUIET);
    let kept =
        "{apiVersion: v1, kind: Namespace, metadata: {name: fleet, annotations: {helm.sh/resource-policy: keep}}}";
    assert_eq!(without(kept), QUIET);
    let definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sets}, \
                      spec: {group: cluster.x-k8s.io, names: {kind: MachineSet}}}";
    assert_eq!(without(definition), ["alpha-fixed: delete"]);
    assert_eq!(without(&definition.replace("MachineSet", "Machine")).len(), 13);
}

#[test]
fn no_label_or_annotation_hides_an_owner() {
    let manifest = owners("v1beta1");
    let hooked =
        edited(&manifest, "metadata: {name: beta}", "metadata: {name: beta, annotations: {helm.sh/hook: pre-install}}");
    assert!(verdicts(&manifest, &hooked).contains(&"beta-main: delete".to_owned()));

    let labels = r#"{name: alpha-fixed, labels: {topology.cluster.x-k8s.io/owned: "yes"}}"#;
    let labelled = edited(&manifest, "{name: alpha-fixed}", labels);
    let fewer = edited(&labelled, "replicas: 2\n  deletePolicy", "replicas: 1\n  deletePolicy");
    assert_eq!(verdicts(&labelled, &fewer), ["alpha-fixed: shrink"]);
}

/// The owners, where the infrastructure of the MachinePool is a `kind` with `spec`.
fn with_pool(kind: &str, spec: &str) -> String {
    let manifest = edited(&owners("v1beta1"), "  template: {customImage: kindest/node:v1.32.2}", &format!("  {spec}"));
    edited(&edited(&manifest, "DockerMachinePool,", &format!("{kind},")), "DockerMachinePool\n", &format!("{kind}\n"))
}

#[test]
fn a_lower_bound_of_a_cloud_shrinks_its_pool() {
    for (kind, old, new, action) in [
        ("AWSMachinePool", "{minSize: 1, maxSize: 5}", "{minSize: 1}", "shrink"),
        ("AWSMachinePool", "{maxSize: 5}", "{maxSize: 4}", "update"),
        ("AzureManagedMachinePool", "{scaling: {maxSize: 9}}", "{scaling: {maxSize: 4}}", "shrink"),
        ("GCPManagedMachinePool", "{scaling: {maxCount: 9}}", "{scaling: {maxCount: 4}}", "shrink"),
        ("GCPManagedMachinePool", "{scaling: {maxCount: 4}}", "{scaling: {maxCount: 9}}", "update"),
    ] {
        assert_eq!(
            verdicts(&with_pool(kind, old), &with_pool(kind, new)),
            [format!("alpha-elastic: {action}")],
            "{kind}"
        );
    }
}

#[test]
fn the_tags_of_an_aws_cluster_matter_only_to_machine_pools() {
    let tagged =
        |old: &str| edited(old, "{name: alpha}\nspec: {}", "{name: alpha}\nspec: {additionalTags: {team: web}}");
    let with_pools = edited(&owners("v1beta1"), "KubevirtCluster", "AWSCluster");
    assert_eq!(verdicts(&with_pools, &tagged(&with_pools)), ["alpha: unknown"]);
    let without = edited(
        &with_pools,
        "{name: alpha-elastic}\nspec:\n  clusterName: alpha",
        "{name: alpha-elastic}\nspec:\n  clusterName: far",
    );
    assert_eq!(verdicts(&without, &tagged(&without)), QUIET);
}

#[test]
fn a_renamed_cluster_does_not_pass_for_a_new_one() {
    let cluster = |metadata: &str| {
        format!(
            "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {{{metadata}}}\n\
             spec: {{topology: {{class: plain, version: v1.32.3}}}}\n"
        )
    };
    let against = |release: &str, new: &str| {
        let live = cluster(&format!("name: east, annotations: {{meta.helm.sh/release-name: {release}}}"));
        verdicts_against("--state", &stored(&live), &cluster(new))
    };
    assert_eq!(against("prod", "name: west"), ["west-control-plane: unknown"]);
    assert_eq!(against("east", "name: west"), ["west-control-plane: create"]);
    assert_eq!(
        against("prod", "name: west, labels: {app.kubernetes.io/instance: test}"),
        ["west-control-plane: create"]
    );
    assert!(
        against("east", "name: west, labels: {app.kubernetes.io/instance: east}").contains(&"east: delete".to_owned())
    );
}

#[test]
fn what_other_programs_may_turn_into_a_loss_is_unknown() {
    let manifest = owners("v1beta1");
    for annotation in ["sync-options: 'Force=true,Replace=true'", "hook: Sync"] {
        let metadata = format!("{{name: alpha-fixed, annotations: {{argocd.argoproj.io/{annotation}}}}}");
        assert_eq!(verdicts(&manifest, &edited(&manifest, "{name: alpha-fixed}", &metadata)), ["alpha-fixed: unknown"]);
    }

    let host = "---\n{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: rack-1}}\n";
    assert_eq!(verdicts(&format!("{manifest}{host}"), &manifest), ["rack-1: unknown"]);
    assert_eq!(verdicts(&manifest, &format!("{manifest}{host}")), QUIET);
    let with_host = edited(&format!("{manifest}{host}"), "rack-1}}", "rack-1}, spec: {online: true}}");
    assert_eq!(verdicts(&with_host, &edited(&with_host, "online: true", "online: false")), ["rack-1: unknown"]);
    assert_eq!(verdicts(&with_host, &edited(&with_host, "rack-1}", "rack-1, labels: {row: a}}")), QUIET);
    let claimed = stored(&edited(&with_host, "online: true", "online: true, consumerRef: {name: alpha-0}"));
    assert_eq!(
        verdicts_against("--state", &edited(&claimed, "{name: rack-1}", "{name: rack-1, uid: a}"), &with_host),
        QUIET
    );

    let classless = edited(&manifest, "    class: plain", "    class: elsewhere");
    let networked = edited(&classless, "  topology:", "  clusterNetwork: {serviceDomain: example.org}\n  topology:");
    assert!(verdicts(&classless, &networked).contains(&"beta-main: unknown".to_owned()));
}

#[test]
fn a_hosted_control_plane_that_skips_a_minor_is_noted() {
    let dir = Dir::new();
    dir.run("template -f examples/cluster.yaml > new.yaml").ok();
    let new = dir.read("new.yaml");
    let (pools, rest) = new.split_once("kind: KamajiControlPlane\nmetadata").unwrap();
    dir.write(
        "old.yaml",
        format!("{pools}kind: KamajiControlPlane\nmetadata{}", rest.replacen("version: v1.34.", "version: v1.32.", 1)),
    );
    dir.run("plan --from old.yaml --to new.yaml").ok().says(&["may refuse the new version", "skips a minor"]);
}

#[test]
fn a_rule_that_gives_unknown_says_what_would_settle_it() {
    let dir = Dir::new();
    for (kind, field) in [("AWSMachine", "instanceID"), ("CloudStackCluster", "failureDomains")] {
        for side in ["old", "new"] {
            let head =
                format!("apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: {kind}\nmetadata: {{name: a}}");
            dir.write(side, format!("{}---\n{head}\nspec: {{{field}: {side}}}\n", owners("v1beta1")));
        }
        dir.run("plan --from old --to new").ok().says(&["unknown", "--allow-unknown"]);
    }
}

#[test]
fn another_identity_may_reach_another_account() {
    let manifest = edited(&owners("v1beta1"), "KubevirtCluster", "OpenStackCluster");
    let with = |name: &str| {
        edited(
            &manifest,
            "{name: alpha}\nspec: {}",
            &format!("{{name: alpha}}\nspec: {{identityRef: {{name: {name}}}}}"),
        )
    };
    assert_eq!(verdicts(&with("east"), &with("west")), ["alpha: unknown"]);
}

#[test]
fn what_the_cluster_refuses_does_not_pass_for_harmless() {
    let manifest = owners("v1beta1");
    let expression = "{matchExpressions: [{key: set, operator: In, values: [fixed]}]}";
    let selecting = edited(&manifest, "{matchLabels: {set: fixed}}", expression);
    assert_eq!(verdicts(&selecting, &edited(&selecting, "{set: fixed}", "{set: loose}")), ["alpha-fixed: blocked"]);

    let as_in_v1beta2 = edited(&manifest, r#"{max-pods: "50"}"#, r#"[{name: max-pods, value: "50"}]"#);
    assert_eq!(verdicts(&manifest, &as_in_v1beta2), ["alpha-single: blocked"]);
}
