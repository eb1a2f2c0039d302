//! How output is cut, checked, ordered and selected.

use super::{bare_chart, both_print, both_refuse};
use crate::support::Dir;

#[test]
fn odd_output_is_cut_and_accepted_as_helm_does() {
    let dir = bare_chart();
    let outputs = [
        "",
        " \n\n",
        "# only a comment\n",
        "---\n---\n---\na: 1\n---\n\n\n",
        "a: 1\r\n---\r\nb: 2\r\n",
        "a: 1\n--- # why\nb: 2  \n\n---c: 3\n  \n",
        "\u{a0}a: 1\u{a0}\n---\n\u{2003}b: 2\u{2003}\n",
        "a: 1\n...\nnot: [read\n",
        "# first\n  a: 1\nb: 2\n",
        "null\n---\n~\n---\n{}\n",
        "a: 1\na: 2\n1: x\ntrue: y\n1.5: z\n",
        "kind: 5\n---\nKIND: Secret\n---\nkind: Zebra\nkind: Namespace\n---\nkind: null\n---\nkind: yes\n",
        "base: &b {kind: Service}\n<<: *b\n---\nkind: Pod\n---\nx: &k Role\nkind: *k\n",
        "metadata: {name: 1, annotations: {a: 1, b: true, c: null}}\n",
        "metadata: null\nspec: {a: [b, 'd', e:f], g: !!str 1, h: !custom x}\n",
        "a: [?b, 'c?d']\ne: f?g\n",
        "data: |\n  text\n  \n\n",
    ];
    let written = outputs.iter().enumerate().map(|(index, text)| (format!("c/templates/{index}.yaml"), text));
    for (path, text) in written {
        dir.write(&path, text);
        both_print(&dir, "r ./c", text);
    }
}

#[test]
fn output_that_is_no_object_is_refused() {
    let dir = bare_chart();
    for text in [
        "just words",
        "- a\n- b",
        "a: b: c",
        "a: [b?c]",
        "a: {b?: c}",
        "a: [1\n",
        "a: 1\n b: 2",
        "a:\n\t- b",
        "a: \"one\n---\ntwo\"",
        "a: *missing",
        "a: {b: {c: {d: .nan}}}",
        "a: {b: {c: {null: 1}}}",
        "a: {b: {c: {[d]: 1}}}",
        "a: {b: {c: {<<: 1}}}",
        "a: !!int x",
        "a: \u{1}",
        "kind: [a]",
        "metadata: text",
        "metadata: {name: {a: 1}}",
        "metadata: {annotations: [a]}",
        "metadata: {annotations: {a: {b: c}}}",
    ] {
        dir.write("c/templates/a.yaml", text);
        both_refuse(&dir, "r ./c", text);
    }
}

/// A chart with hooks, tests, CRDs, notes and a subchart.
fn full_chart() -> Dir {
    let dir = bare_chart();
    let hook =
        |kind: &str, events: &str| format!("kind: {kind}\nmetadata:\n  annotations:\n    helm.sh/hook: {events}\n");
    let hooks = [
        hook("Job", "pre-install, Post-Upgrade"),
        hook("Pod", "test"),
        hook("Secret", "test-success,pre-delete"),
        hook("Widget", "crd-install"),
        hook("Gadget", "''"),
        "kind: Widget\n".to_owned(),
    ];
    dir.write("c/templates/hooks.yaml", hooks.join("---\n"));
    dir.write("c/templates/z/deep.txt", "kind: Apple\n---\nkind: Service\n---\nkind: Namespace\n\n");
    dir.write("c/templates/NOTES.txt", "not: [yaml {{ if .Values.stop }}{{ fail \"no\" }}{{ end }}");
    dir.write("c/templates/more-NOTES.txt", "not: [yaml");
    dir.write("c/templates/_unused.yaml", "not: [yaml {{ fail \"never run\" }}");
    dir.write(
        "c/templates/world.yaml",
        "# {{ toJson .Release }} {{ toJson .Template }} {{ toJson .Capabilities.APIVersions }}\n\
         # {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion | quote }} {{ toJson .Capabilities.KubeVersion }}\n\
         # {{ .Capabilities.KubeVersion.GitVersion }} {{ .Capabilities.APIVersions.Has \"x/v1/Y\" }}\n\
         # {{ .Capabilities.HelmVersion.Version | trunc 6 }} {{ .Capabilities | toString | trunc 40 }}\n",
    );
    dir.write("c/crds/b.YAML", "---\nkind: CustomResourceDefinition # {{ untouched }}\n---\nkind: Other\n");
    dir.write("c/crds/a/one.json", "{}");
    dir.write("c/crds/README.md", "words");
    dir.write("c/charts/sub/Chart.yaml", "name: sub\nversion: 1\n");
    dir.write("c/charts/sub/crds/c.yml", "kind: CustomResourceDefinition\n");
    dir.write("c/charts/sub/templates/a.yaml", "kind: Service\n# {{ toJson .Template }}");
    dir
}

#[test]
fn flags_shape_the_output() {
    let dir = full_chart();
    for arguments in [
        "./c",
        "r c/",
        "r ./c -n team --is-upgrade --no-hooks",
        "r ./c --skip-tests --include-crds",
        "r ./c --include-crds=false --no-hooks=true --skip-crds",
        "r ./c --kube-version v1.33.4-gke.12 -a x/v1/Y,x/v1 --api-versions z/v2",
        "r ./c --kube-version 1.30",
        "r ./c -s templates/hooks.yaml -s 'templates/*/*' -s charts/sub/templates/a.yaml",
        "r ./c --include-crds -s crds/b.YAML -s crds/a/one.json",
        "./c --name-template '{{ \"a\" | repeat 3 }}'",
        "r ./c --dry-run=client --debug --create-namespace --wait --timeout 5m --version 9.9.9",
    ] {
        both_print(&dir, arguments, "");
    }
    for arguments in [
        "r ./c --set stop=true",
        "r ./c -s templates/NOTES.txt",
        "r ./c --kube-version latest",
        "Upper ./c",
        "r ./c --name-template a",
    ] {
        both_refuse(&dir, arguments, "");
    }
}

#[test]
fn written_files_are_helms() {
    let dir = full_chart();
    for flags in ["", "--include-crds --release-name --skip-tests"] {
        let render = |program: &str, to: &str| format!("{program} template r ./c --output-dir {to} {flags}");
        dir.sh(&format!("rm -rf theirs ours && {} && {}", render("$HELM4", "theirs"), render("poolctl", "ours"))).ok();
        dir.sh("diff -r theirs ours").ok();
    }
}
