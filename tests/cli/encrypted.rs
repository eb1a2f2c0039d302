//! A value that SOPS has encrypted, and that changes.

use crate::support::{Dir, Done};

/// The gate on a new ciphertext of `db.token`, where the example chart has a Secret with it, and `more` in its pools.
fn rotated(sort: &str, more: &str) -> Done {
    let dir = Dir::new();
    let secret =
        "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: {{ .Values.db.token | b64enc | quote }} }}";
    dir.write("examples/chart/templates/secret.yaml", secret);
    let line = "      joinConfiguration:";
    dir.edit("examples/chart/templates/pools.yaml", line, &format!("      {more}\n{line}"));
    for (side, data) in [("old", "AAAA"), ("new", "BBBB")] {
        let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lab, namespace: team}\nspec:\n  \
            chart: {spec: {chart: ./examples/chart, sourceRef: {kind: GitRepository, name: a}}}\n  values:\n    db:\n      token: ";
        dir.write(&format!("{side}.yaml"), format!("{release}ENC[AES256_GCM,data:{data},iv:a,tag:a,type:{sort}]\n"));
    }
    dir.run("plan -f new.yaml --from-values old.yaml --deny roll -o json")
}

#[test]
fn one_that_ends_in_a_secret_passes_and_is_planned_as_that_secret() {
    assert_eq!(rotated("str", "").ok().pool("web")["action"], "none");
    let file = "files: [{path: /a, contentFrom: {secret: {name: a, key: a}}}]";
    assert_eq!(rotated("str", file).ok().pool("web")["action"], "stale");
}

#[test]
fn a_jinja_template_that_a_chart_prints_is_only_text() {
    let jinja = r#"# {{ "{{" }} config.token.strip("/") {{ "}}" }} {% if token == "a" %}"#;
    assert_eq!(rotated("str", jinja).ok().pool("web")["action"], "none");
}

#[test]
fn one_that_may_reach_a_machine_stops_the_gate() {
    for (sort, more) in [
        ("bool", "{{ if .Values.db.token }}format: ignition{{ end }}"),
        ("str", "format: {{ .Values.db.token | quote }}"),
        ("str", r#"{{ if eq .Values.db.token "new" }}format: ignition{{ end }}"#),
        ("str", r#"{{ $own := .Values.db.token }}{{ if eq $own "new" }}format: ignition{{ end }}"#),
        ("str", r#"{{ with .Values.db.token }}{{ if eq . "new" }}format: ignition{{ end }}{{ end }}"#),
        ("str", r#"{{ range .Values.db }}{{ if eq . "new" }}format: ignition{{ end }}{{ end }}"#),
        ("str", r#"{{ if eq "{{" .Values.db.token }}format: ignition{{ end }}"#),
        ("str", r#"{{/* it's */}}{{ if eq .Values.db.token "}}" }}format: ignition{{ end }}"#),
        ("str", r#"# {{ "{{" }} eq .Values.db.token "new" {{ "}}" }}"#),
        ("str", "format: {{ values .Values.db | first | trunc 3 }}"),
    ] {
        assert_eq!(rotated(sort, more).exits(1).pool("web")["action"], "unknown", "{more}");
    }
}

#[test]
fn one_in_a_plain_values_file_counts_too_and_the_block_of_sops_does_not() {
    let dir = Dir::new();
    let file = |flag: &str, mac: &str| {
        format!("large: ENC[AES256_GCM,data:{flag},type:bool]\nsops:\n  mac: ENC[AES256_GCM,data:{mac},type:str]\n")
    };
    dir.edit("examples/chart/templates/pools.yaml", "$settings.replicas", "if $.Values.large }}9{{ else }}1{{ end");
    dir.write("old.yaml", file("AAAA", "AAAA"));
    for (flag, status) in [("AAAA", 0), ("BBBB", 1)] {
        dir.write("new.yaml", file(flag, "BBBB"));
        dir.run("plan lab examples/chart -f new.yaml --from-values old.yaml --deny roll").exits(status);
    }
}

#[test]
fn one_that_comes_or_goes_within_values_that_a_secret_holds_whole_passes() {
    let dir = Dir::new();
    let addon = "examples/chart/charts/addon";
    dir.write(&format!("{addon}/Chart.yaml"), "{apiVersion: v2, name: addon, version: 1.0.0}");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: {{ toYaml .Values | b64enc }} }}\n";
    dir.write(&format!("{addon}/templates/secret.yaml"), secret);
    dir.write("none.yaml", "{}");
    dir.write(&format!("{addon}/templates/_name.tpl"), r#"{{ define "a" }}{{ eq .Values.name "a" }}{{ end }}"#);
    for (values, status) in [("{login: {name: VALUE}}", 0), ("{name: VALUE}", 1)] {
        dir.write("some.yaml", format!("addon: {}", values.replace("VALUE", "'ENC[AES256_GCM,data:AAAA,type:str]'")));
        for sides in ["-f some.yaml --from-values none.yaml", "-f none.yaml --from-values some.yaml"] {
            dir.run(&format!("plan lab examples/chart {sides} --deny roll")).exits(status);
        }
    }
}

#[test]
fn a_template_of_harmless_objects_may_do_with_it_what_it_likes() {
    let chart = "examples/chart/templates";
    let harmless = "{{ with .Values.token }}{{ if eq . \"a\" }}{{ end }}\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, annotations: {a: {{ sha256sum . }} }}\n{{ end }}\n";
    let release =
        "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: lab, namespace: team}, spec: {
        chart: {spec: {chart: ./examples/chart, sourceRef: {kind: GitRepository, name: a}}},
        valuesFrom: [{kind: Secret, name: own, valuesKey: one, targetPath: token}]}}";
    for (file, more, status) in [
        ("other.yaml", "", 0),
        (
            "harmless.yaml",
            r#"{{ if eq .Values.token "b" }}{{ $_ := set .Values "kubernetesVersion" "v1.34.0" }}{{ end }}"#,
            1,
        ),
        ("pools.yaml", "{{ if .Values.token }}{{ end }}", 1),
    ] {
        let dir = Dir::new();
        dir.write(&format!("{chart}/harmless.yaml"), harmless);
        dir.sh(&format!("echo '{more}' >> {chart}/{file}")).ok();
        for (side, data) in [("old", "AAAA"), ("new", "BBBB")] {
            let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: own, namespace: team}\nstringData:\n  one: ";
            dir.write(
                &format!("{side}.yaml"),
                format!("{release}\n---\n{secret}ENC[AES256_GCM,data:{data},type:str]\n"),
            );
        }
        dir.run("plan -f new.yaml --from-values old.yaml --deny roll").exits(status);
    }
}
