//! From a clone to a plan in two commands.

use crate::repository::repository;

#[test]
fn init_finds_where_flux_and_argo_cd_start_and_overwrites_nothing() {
    let dir = repository();
    dir.sh("git rm -qr testdata && git commit -qm examples").ok();
    dir.run("init").ok().says(&["examples/flux/management", "examples/argocd/management"]);
    let written = dir.read("poolctl.yaml");
    assert!(!written.contains("overlays") && !written.contains("flux/base"), "{written}");
    dir.run("plan --from-ref HEAD --deny roll,delete").ok();
    dir.edit("examples/flux/management/prod.yaml", "200Gi", "300Gi");
    dir.sh("rm -r examples/argocd/clusters/west").ok();
    let done = dir.run("plan --from-ref HEAD --deny roll,delete -o json").exits(1);
    assert_eq!(["west-web: delete", "east-web"].map(|words| done.err.contains(words)), [true, false]);
    assert!(done.err.contains("shop-db: roll"), "{}", done.err);
    dir.run("init").refuses(&["is there already"]);
    assert_eq!(dir.read("poolctl.yaml"), written);
}

#[test]
fn split_takes_a_folder() {
    let dir = repository();
    dir.run("split -k examples/flux/overlays/prod --var DB_DISK=1Gi --output-dir pools").ok().says(&["web"]);
}

#[test]
fn init_starts_from_no_patch_and_no_copy() {
    let dir = repository();
    dir.sh("rm -r examples testdata").ok();
    let header = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: NAME, namespace: flux-system}\n";
    let resource = |name: &str| header.replace("NAME", name) + &format!("spec: {{path: {name}, prune: true}}\n");
    dir.write("top/all.yaml", [resource("top"), resource("apps")].join("---\n"));
    dir.write("base/inner.yaml", resource("inner"));
    dir.write("inner/notes.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}");
    dir.write(
        "apps/kustomization.yaml",
        "{resources: [../base/inner.yaml], patches: [{path: patch.yaml, target: {name: absent}}]}",
    );
    dir.write("apps/patch.yaml", header.replace("NAME", "any") + "spec: {interval: 1m}\n");
    dir.write("tests/expected/inner.yaml", resource("inner"));
    dir.run("init").ok().warns(&["tests/expected is left out"]);
    assert_eq!(dir.read("poolctl.yaml"), "version: 1\nreleases:\n- kustomize: top\n");
}

#[test]
fn the_command_that_init_gives_runs_where_it_was_given() {
    let dir = repository();
    let said = dir.sh("cd examples/flux && poolctl init").ok().out;
    let next = said.lines().find_map(|line| line.strip_prefix("next: ")).unwrap();
    dir.sh(&format!("cd examples/flux && {next}")).ok().says(&["east-web", "shop-db"]);
}
