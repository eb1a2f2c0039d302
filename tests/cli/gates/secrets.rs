//! A secret shows only that it changed. Each one in these tests has `swordfish` or `marlin` in it.

use serde_json::{Value, json};

use super::{Manifest, plan, verdicts};
use crate::support::{Dir, Done, find, name, objects, of_kind};

#[track_caller]
fn assert_hidden(done: &Done) {
    let printed = format!("{}{}", done.out, done.err);
    assert!(!printed.contains("swordfish") && !printed.contains("marlin"), "{}\n{printed}", done.line);
}

fn with_other_secrets(manifest: &Manifest) -> Manifest {
    Manifest(objects(&manifest.text().replace("swordfish", "marlin")))
}

#[test]
fn no_report_of_a_manifest_shows_one() {
    let cluster = Manifest::cluster();
    let config = "KubeadmConfigTemplate spec>template>spec";
    let news = [
        with_other_secrets(&cluster),
        cluster.with(&format!("{config}>files\n{config}>users")),
        with_other_secrets(&cluster).with("KubeadmConfigTemplate metadata>name b\nMachineDeployment spec>template>spec>bootstrap>configRef>name b"),
        cluster.with(&format!("{config}>preKubeadmCommands [login marlin]\n{config}>newThing>apiToken marlin")),
        cluster.with("KubeadmControlPlane spec>kubeadmConfigSpec>clusterConfiguration>scheduler>extraArgs>proxy http://me:marlin@proxy"),
        cluster.with("MachineDeployment metadata>annotations>login --password=marlin"),
    ];
    let topology = Manifest::topology();
    let without_class = Manifest(topology.0[..1].to_vec());
    let pairs = news.into_iter().map(|new| (cluster.clone(), new));
    for (old, new) in pairs.chain([topology, without_class].map(|old| (old.clone(), with_other_secrets(&old)))) {
        for format in ["text", "json", "markdown"] {
            assert_hidden(&plan(&old, &new, &format!("-v -o {format}")).ok().says(&["(hidden)"]));
        }
    }
}

/// A folder with the vSphere example as `old.yaml` and, with another file's contents, as `new.yaml`.
fn values_with_a_file() -> Dir {
    let dir = Dir::new();
    for (name, secret) in [("old.yaml", "swordfish"), ("new.yaml", "marlin")] {
        let kubeadm = format!(
            "---\nkubeadm:\n  postKubeadmCommands: [enrol {secret}]\n  files: [{{path: /etc/a, content: {secret}}}]\n"
        );
        dir.write(name, dir.read("examples/vsphere.yaml") + &kubeadm);
    }
    dir
}

#[test]
fn neither_does_the_cause_that_sets_one() {
    let dir = values_with_a_file();
    dir.run("template -f old.yaml > old.out").ok();
    for old_side in ["--from-values old.yaml", "--from old.out"] {
        assert_hidden(&dir.run(&format!("plan -f new.yaml {old_side} -v -o json")).ok().says(&["kubeadm.files"]));
    }
}

#[test]
fn nor_does_the_diff_of_parity_or_of_generate() {
    let dir = values_with_a_file();
    dir.run("split -f new.yaml --pool db --output-dir pools").ok();
    assert_hidden(&dir.run("parity -f old.yaml --pool-values db=$(ls pools/*-db.yaml)").exits(1).says(&["(hidden"]));
    dir.write("poolctl.yaml", "version: 1\nreleases: [{values: [old.yaml]}]\n");
    dir.sh("poolctl generate && cp new.yaml old.yaml").ok();
    assert_hidden(&dir.run("generate --check").exits(1).says(&["content: (hidden, changed)"]));
    // A file with the marks of a merge in it is no longer YAML.
    dir.sh("echo '<<<<<<< ours: [' >> rendered/clusters/prod.yaml && sed -i.bak /enrol/d rendered/clusters/prod.yaml")
        .ok();
    assert_hidden(&dir.run("generate --check").exits(1).says(&["<<<<<<<"]));
}

#[test]
fn nor_an_error_that_quotes_its_line() {
    let dir = Dir::new();
    for line in
        ["registryPassword: swordfish", "kubeadm: {users: [{name: 1, passwd: swordfish}]}", "token: swordfish: b"]
    {
        dir.write("bad.yaml", format!("{line}\n"));
        assert_hidden(
            &dir.run("template -f examples/vsphere.yaml -f bad.yaml --strict").exits(2).warns(&["bad.yaml:1"]),
        );
    }
}

#[test]
fn a_state_file_has_enough_to_tell_that_one_changed() {
    let dir = Dir::new();
    let cluster = Manifest::cluster();
    let mut live = cluster.installed_as("farm");
    for (object, applied) in live.0.iter_mut().zip(&cluster.0) {
        object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
            applied.to_string().into();
    }
    dir.write("live.json", serde_json::json!({"kind": "List", "items": live.0}).to_string());
    dir.program("kubectl", "cat live.json");
    assert_hidden(&dir.sh("poolctl state -n team > state.yaml && cat state.yaml").ok());
    for (new, wanted) in [
        (cluster.clone(), ""),
        (cluster.with("KubeadmConfigTemplate spec>template>spec>users>0>passwd marlin"), "farm-workers=stale"),
        (cluster.with("Secret stringData>login marlin"), "farm-workers=stale"),
    ] {
        dir.write("new.yaml", new.text());
        assert_eq!(verdicts(&dir.run("plan --state state.yaml --to new.yaml -o json")), wanted);
    }
}

#[test]
fn a_digest_from_the_state_is_never_rendered() {
    let dir = values_with_a_file();
    let live = Manifest(dir.run("template -f old.yaml").objects()).installed_as("prod");
    let text = serde_json::json!({"kind": "List", "items": live.0}).to_string();
    let template = live.0.iter().find(|object| object["kind"] == "KubeadmConfigTemplate").unwrap();
    dir.write("live.json", text.replace(crate::support::name(template), "earlier"));
    dir.program("kubectl", "cat live.json");
    dir.run("state -f old.yaml > state.yaml").ok();
    let kept = dir.run("template -f old.yaml --state state.yaml --keep-names").ok().says(&["name: earlier"]);
    assert!(!kept.out.contains("poolctl-digest"), "{}", kept.out);
}

#[cfg(unix)]
#[test]
fn the_logs_are_private() {
    let done = Dir::new().sh(
        "umask 022; touch last-run.log; POOLCTL_LOG=log HELM_PLUGIN_DIR=. poolctl post-render; ls -l log last-run.log",
    );
    assert_eq!(done.out.matches("-rw-------").count(), 2, "{}", done.out);
}

#[test]
fn a_secret_under_a_misspelled_key_is_hidden() {
    let dir = Dir::new();
    let old = dir.read("testdata/owners/v1beta1.yaml") + "---\n" + &dir.read("testdata/owners/providers.yaml");
    dir.write("old.yaml", &old);
    for field in ["preKubeadmCommand: [enrol marlin]", "files: [{path: /etc/a, contnet: marlin}]"] {
        dir.write(
            "new.yaml",
            old.replacen("  kubeadmConfigSpec:\n", &format!("  kubeadmConfigSpec:\n    {field}\n"), 1),
        );
        for format in ["text", "markdown", "json"] {
            let plan = dir
                .run(&format!("plan --from old.yaml --to new.yaml -v -o {format}"))
                .ok()
                .says(&["not in its schema"]);
            assert!(!plan.out.contains("marlin"), "{}", plan.out);
        }
    }
}

/// Has kubectl answer with `objects`, and returns what `poolctl state` saves of them.
fn saved_state(dir: &Dir, objects: &[Value]) -> String {
    dir.write("cluster.json", json!({"kind": "List", "items": objects}).to_string());
    dir.program("kubectl", "cat cluster.json");
    dir.run("state -n fleet").ok().out
}

#[test]
fn a_state_file_has_no_boot_command() {
    let commands = json!({"preKubeadmCommands": ["enrol marlin"], "mounts": [["//nas/a", "/a", "cifs", "p=marlin"]]});
    let object = |kind: &str, spec: Value| json!({"kind": kind, "metadata": {"name": "a"}, "spec": spec});
    let objects = [
        object("KubeadmControlPlane", json!({"kubeadmConfigSpec": commands})),
        object("KubeadmConfigTemplate", json!({"template": {"spec": commands}})),
    ];
    let state = saved_state(&Dir::new(), &objects);
    assert!(state.contains("preKubeadmCommands") && !state.contains("marlin"), "{state}");
}

#[test]
fn an_old_template_gets_its_secrets_from_the_one_that_replaces_it() {
    let dir = Dir::new();
    let template = |command: &str, flags: &str| {
        let values = format!("kubeadm: {{preKubeadmCommands: [{command}]}}\n");
        dir.write("values.yaml", dir.read("examples/docker.yaml") + &values);
        dir.run(&format!("template -f values.yaml -n fleet {flags}"))
    };
    let mut live = template("enrol marlin", "").objects();
    let pool = of_kind(&live, "MachineDeployment")[0].clone();
    let labels = json!({"cluster.x-k8s.io/cluster-name": pool["spec"]["clusterName"], "cluster.x-k8s.io/deployment-name": name(&pool)});
    live.push(json!({"kind": "MachineSet", "metadata": {"name": "a", "namespace": "fleet", "labels": labels}, "spec": pool["spec"]}));
    let state = saved_state(&dir, &live);
    assert!(!state.contains("marlin"), "{state}");
    dir.write("state.yaml", state);

    let old_name = pool["spec"]["template"]["spec"]["bootstrap"]["configRef"]["name"].as_str().unwrap();
    let flags = "--set kubeadm.kubeletExtraArgs.v=high --state state.yaml";
    let printed = template("enrol marlin", flags).objects();
    assert_eq!(of_kind(&printed, "KubeadmConfigTemplate").len(), of_kind(&live, "KubeadmConfigTemplate").len() + 1);
    assert_eq!(
        find(&printed, "KubeadmConfigTemplate", old_name)["spec"],
        find(&live, "KubeadmConfigTemplate", old_name)["spec"]
    );
    template("enrol swordfish", flags).refuses(&["only digests of its secrets", "--live"]);
}

#[test]
fn a_chart_that_changes_a_secret_is_still_named() {
    let dir = Dir::new();
    dir.sh("cp -r examples/chart old && cp -r examples/chart new").ok();
    for (side, command) in [("old", "marlin"), ("new", "swordfish")] {
        let commands = format!("      preKubeadmCommands: [{command}]\n      joinConfiguration:");
        dir.edit(&format!("{side}/templates/pools.yaml"), "      joinConfiguration:", &commands);
    }
    let plan = dir.run("plan lab ./new --from-chart ./old -v").ok().says(&["chart: ./old → ./new", "(hidden)"]);
    assert!(!plan.out.contains("marlin") && !plan.out.contains("swordfish"), "{}", plan.out);
}
