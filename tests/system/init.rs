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
