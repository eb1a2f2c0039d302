//! Canaries in what poolctl is handed ready-made: a stream, a cluster's objects, Helm's record, a file or a flag.

use std::io::Write;

use poolctl_base::encoding::to_base64;
use serde_json::{Value, json};

use super::{CANARIES, POOL, RELEASE, Source, assert_no_trace, with_chart};
use crate::CLUSTER;
use crate::support::Dir;
use crate::support::page::Page;

#[test]
fn post_render_hides_what_a_secret_of_the_stream_holds() {
    for pipeline in ["b64enc", r#"printf "https://host/%s""#] {
        let dir = with_chart(Source::NamedValue, &format!(".Values.db.password | {pipeline}"));
        let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: team}, stringData: {a: {{ .Values.db.password }} }}";
        dir.write("chart/templates/secret.yaml", secret);
        dir.sh(&format!("for side in old new; do poolctl template {RELEASE} -f $side.yaml > $side.out; done")).ok();
        let traces = CANARIES.map(to_base64);
        assert_no_trace(
            &dir.run("post-render --from old.out --deny roll < new.out").exits(1).warns(&["roll"]),
            &traces,
        );
        assert_no_trace(&dir.run("plan --from old.out --to new.out -v").ok().says(&["new-disk", "(hidden)"]), &traces);
    }
}

/// Has kubectl answer with the example cluster, after `edit` of each object.
fn running(edit: impl Fn(&mut Value)) -> Dir {
    let dir = Dir::new();
    let mut objects = dir.run(&format!("template {CLUSTER}")).objects();
    objects.iter_mut().for_each(edit);
    dir.write("live.json", json!({"kind": "List", "items": objects}).to_string());
    dir.program("kubectl", "cat live.json");
    dir
}

#[test]
fn a_controllers_message_is_shown_and_saved_without_its_secret() {
    let [first, second] = CANARIES;
    let message = format!("POST https://admin:{first}@vcenter/sdk failed with token={second}");
    let dir = running(|object| {
        if object["kind"] == "MachineDeployment" {
            object["metadata"]["annotations"]["example.org/token"] = first.into();
            object["status"] = json!({"failureMessage": message, "phase": "Failed",
                "conditions": [{"type": "ScalingUp", "status": "False", "reason": "InternalError", "message": message}]});
        }
    });
    for command in ["status --live", "status --live -o json", "state", "state -o json"] {
        assert_no_trace(&dir.run(&format!("{command} {CLUSTER}")).says(&["@vcenter/sdk failed"]), &[]);
    }
    let page = Page::start(&dir, &format!("{CLUSTER} --state live.json --port 0")).get("").is(200, &["@vcenter"]);
    assert!(!page.text.contains("swordfish") && !page.text.contains("Marlin"), "{}", page.text);
}

#[test]
fn each_state_file_has_digests_of_its_own_and_plans_the_same() {
    let dir = Dir::new();
    let values = dir.read("examples/docker.yaml") + "kubeadm: {preKubeadmCommands: ['123456']}\n";
    dir.write("same.yaml", &values);
    let live = dir.run("template -f same.yaml").objects();
    dir.write("live.json", json!({"kind": "List", "items": live}).to_string());
    dir.program("kubectl", "cat live.json");
    let states = [0, 1].map(|_| dir.run("state -f same.yaml").ok().out);
    let digests = |state: &str| -> Vec<String> {
        state
            .lines()
            .filter(|line| line.contains("poolctl-digest:"))
            .map(|line| line.rsplit(':').next().unwrap().to_owned())
            .collect()
    };
    assert!(!digests(&states[0]).is_empty() && digests(&states[0]).iter().all(|digest| !states[1].contains(digest)));
    for state in states {
        dir.write("state.yaml", state);
        let plan = dir.run("plan -f same.yaml --state state.yaml -o json").ok().json();
        assert!(plan["pools"].as_array().unwrap().iter().all(|pool| pool["action"] == "none"), "{plan}");
    }
}

/// A state in which Helm has installed a chart with the image `image`, from these `defaults` and `given` values.
fn installed(image: &str, defaults: &Value, given: &Value) -> Dir {
    let dir = with_chart(Source::NamedValue, image);
    dir.write("chart/values.yaml", defaults.to_string());
    dir.write("given.yaml", given.to_string());
    let manifest = dir.run("template lab ./chart -n team -f given.yaml").ok().out;
    let template = json!({"name": "templates/pool.yaml", "data": to_base64(POOL.replace("IMAGE", image))});
    let chart = json!({"metadata": {"apiVersion": "v2", "name": "lab", "version": "1.0.0"}, "values": defaults, "templates": [template]});
    let record = json!({"name": "lab", "namespace": "team", "config": given, "chart": chart, "manifest": manifest});
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(record.to_string().as_bytes()).unwrap();
    let release = to_base64(to_base64(packer.finish().unwrap()));
    let metadata = json!({"name": "a", "namespace": "team", "labels": {"owner": "helm", "status": "deployed"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"release": release}});
    dir.write("state.yaml", format!("{manifest}\n---\n{secret}\n"));
    dir
}

#[cfg(unix)]
#[test]
fn import_writes_a_default_secret_only_if_machines_need_it_and_then_privately() {
    const IMPORT: &str = "umask 022; poolctl import -n team --state state.yaml --output-dir fleet";
    let defaults = json!({"disk": "small", "adminPassword": CANARIES[0]});
    let dir = installed(r#""node""#, &defaults, &json!({}));
    assert_no_trace(&dir.sh(IMPORT).ok().warns(&["left out", "adminPassword"]), &[]);
    dir.sh("grep -r small fleet && ! grep -r swordfish fleet").ok();

    let dir = installed("b64enc (toString .Values.adminPassword)", &defaults, &json!({}));
    assert_no_trace(&dir.sh(IMPORT).ok().warns(&["only you may read it", "adminPassword"]), &[]);
    assert!(dir.sh("ls -l $(grep -rl swordfish fleet)").ok().out.starts_with("-rw-------"));

    // What runs was made of a value that is left out.
    let dir = installed("b64enc (toString .Values.token)", &json!({"disk": "small"}), &json!({"token": CANARIES[1]}));
    assert_no_trace(&dir.sh(IMPORT).exits(1).says(&["roll"]), &[to_base64(CANARIES[1])]);
}

#[test]
fn an_error_in_a_file_or_a_flag_quotes_no_secret() {
    let dir = Dir::new();
    for text in [
        "password: *swordfish",
        "password: !!int swordfish",
        "token: |\n  a\n swordfish: [",
        "auth:\n  user: [swordfish",
        "a: https://b:swordfish@c: d",
    ] {
        dir.write("bad.yaml", text);
        assert_no_trace(&dir.run(&format!("template {CLUSTER} -f bad.yaml")).exits(2).warns(&["bad.yaml:"]), &[]);
    }
    for flag in [
        "--set password=a,swordfish",
        "--set-json psk=swordfish",
        "--set a=1,dsn={swordfish",
        "--sett=token=swordfish",
        "--output token=swordfish",
    ] {
        assert_no_trace(&dir.run(&format!("template {CLUSTER} {flag}")).exits(2), &[]);
    }
}
