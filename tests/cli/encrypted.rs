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
fn one_that_may_reach_a_machine_stops_the_gate() {
    for (sort, more) in [
        ("bool", ""),
        ("str", "format: {{ .Values.db.token | quote }}"),
        ("str", r#"{{ if eq .Values.db.token "new" }}format: ignition{{ end }}"#),
        ("str", r#"{{ $own := .Values.db.token }}{{ if eq $own "new" }}format: ignition{{ end }}"#),
        ("str", r#"{{ with .Values.db.token }}{{ if eq . "new" }}format: ignition{{ end }}{{ end }}"#),
        ("str", r#"{{ range .Values.db }}{{ if eq . "new" }}format: ignition{{ end }}{{ end }}"#),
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
    dir.write(
        &format!("{addon}/templates/secret.yaml"),
        format!("{secret}{{{{ if eq (print .Values.name) \"a\" }}}}{{{{ end }}}}"),
    );
    dir.write("none.yaml", "{}");
    for (values, status) in [("{login: {name: VALUE}}", 0), ("{name: VALUE}", 1)] {
        dir.write("some.yaml", format!("addon: {}", values.replace("VALUE", "'ENC[AES256_GCM,data:AAAA,type:str]'")));
        for sides in ["-f some.yaml --from-values none.yaml", "-f none.yaml --from-values some.yaml"] {
            dir.run(&format!("plan lab examples/chart {sides} --deny roll")).exits(status);
        }
    }
}
