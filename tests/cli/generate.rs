//! `generate`.

use std::fs;

use crate::support::{Dir, Done, objects};

const PROD: &str = "examples/fleet/rendered/tenant-prod/kubernetes-prod.yaml";
const STAGING: &str = "examples/fleet/rendered/tenant-staging/kubernetes-staging.yaml";

/// The example fleet, with nothing rendered yet.
fn fresh() -> Dir {
    let dir = Dir::new();
    fs::remove_dir_all(dir.path("examples/fleet/rendered")).unwrap();
    dir
}

fn generate(dir: &Dir, more: &str) -> Done {
    dir.sh(&format!("cd examples/fleet && poolctl generate {more}"))
}

fn files(dir: &Dir) -> String {
    dir.sh("find examples/fleet/rendered -type f | sort | xargs cksum").out
}

#[test]
fn writes_each_release_without_trailing_spaces_and_with_the_same_data() {
    let dir = fresh();
    generate(&dir, "--check").exits(1).says(&["2 files out of date"]);
    assert!(!dir.path("examples/fleet/rendered").exists());
    generate(&dir, "--exit-code").exits(1);
    assert!(dir.read(PROD).lines().all(|line| line == line.trim_end()));
    let direct =
        dir.run("template kubernetes-prod -n tenant-prod -f examples/fleet/platform.yaml -f examples/fleet/prod.yaml");
    assert_eq!(objects(&dir.read(PROD)), direct.objects());
    generate(&dir, "--check").ok();
}

/// The committed files were written by a released poolctl, and must stay ours.
#[test]
fn only_changed_files_are_touched() {
    let dir = Dir::new();
    generate(&dir, "--check").ok();
    let modified = || fs::metadata(dir.path(STAGING)).unwrap().modified().unwrap();
    let before = modified();
    dir.edit("examples/fleet/prod.yaml", "50Gi", "60Gi");
    generate(&dir, "--check")
        .exits(1)
        .says(&["-                    storage: \"50Gi\"", "+++ b/rendered/tenant-prod/kubernetes-prod.yaml"]);
    assert_eq!(generate(&dir, "-o json").ok().json()["unchanged"], 1);
    assert_eq!(modified(), before);
}

#[test]
fn removes_its_own_files_and_no_others() {
    let dir = Dir::new();
    let others = ["kustomization.yaml", "tenant-prod/notes.yaml", "tenant-prod/copy.yaml"]
        .map(|name| format!("examples/fleet/rendered/{name}"));
    others.iter().zip(["a: 1", "b: 2", &dir.read(PROD)]).for_each(|(name, text)| dir.write(name, text));
    dir.write("examples/fleet/other.yaml", "version: 1\nreleases: []\n");
    generate(&dir, "-c other.yaml").ok().says(&["0 files up to date"]);
    dir.edit("examples/fleet/poolctl.yaml", "kubernetes-prod", "kubernetes-live");
    generate(&dir, "").ok().says(&["removed rendered/tenant-prod/kubernetes-prod.yaml"]);
    assert!(!dir.path(PROD).exists() && others.iter().all(|name| dir.path(name).exists()));
}

#[test]
fn does_not_overwrite_a_file_that_it_did_not_write() {
    let dir = Dir::new();
    dir.write(PROD, "mine: true\n");
    generate(&dir, "").refuses(&["did not write it", "--force"]);
    assert_eq!(dir.read(PROD), "mine: true\n");
    generate(&dir, "--force").ok();
}

#[test]
fn two_releases_cannot_render_one_object() {
    let dir = fresh();
    dir.write(
        "examples/fleet/clusters/pool.yaml",
        "poolctl: {release: kubernetes-nodes-prod-md0, namespace: tenant-prod}\ncluster: prod\n",
    );
    generate(&dir, "").refuses(&[
        "tenant-prod/kubernetes-prod",
        "tenant-prod/kubernetes-nodes-prod-md0",
        "MachineDeployment/kubernetes-prod-md0",
    ]);
}

#[test]
fn a_release_that_fails_changes_no_file() {
    let dir = Dir::new();
    let before = files(&dir);
    dir.edit("examples/fleet/prod.yaml", "50Gi", "60Gi");
    dir.edit("examples/fleet/clusters/staging.yaml", "20Gi", "20GB");
    generate(&dir, "").refuses(&["clusters/staging.yaml:12"]);
    assert_eq!(files(&dir), before);
}

#[test]
fn a_write_that_fails_changes_no_file_and_the_next_run_recovers() {
    let dir = Dir::new();
    let before = files(&dir);
    dir.edit("examples/fleet/platform.yaml", "example.org", "example.com");
    dir.sh("cd examples/fleet && ulimit -f 8 && poolctl generate").refuses(&["cannot write"]);
    assert_eq!(files(&dir), before);
    generate(&dir, "").ok().says(&["2 files changed"]);
}

#[test]
fn a_kill_leaves_whole_files_and_the_next_run_recovers() {
    let dir = fresh();
    for index in 0..150 {
        dir.write(
            &format!("examples/fleet/clusters/{index}.yaml"),
            format!("poolctl: {{release: kubernetes-c{index}, namespace: tenant-a}}\n"),
        );
    }
    let mut child = dir
        .command("poolctl")
        .args(["generate", "-c", "examples/fleet/poolctl.yaml"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let has_begun =
        || fs::read_dir(dir.path("examples/fleet/rendered/tenant-a")).is_ok_and(|mut entries| entries.next().is_some());
    while !has_begun() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let _ = (child.kill(), child.wait());
    let report = generate(&dir, "--check -o json").json();
    assert!(report["files"].as_array().unwrap().iter().all(|file| file["action"] == "create"), "{report}");
    generate(&dir, "").ok();
    generate(&dir, "--check").ok().says(&["152 files up to date"]);
    assert_eq!(files(&dir).lines().count(), 152);
}

#[test]
fn a_faulty_configuration_is_refused_with_its_place() {
    for (old, new, words) in [
        ("version: 1", "version: 2", ["poolctl.yaml:2", "reads version 1"]),
        ("    values: [platform.yaml, ", "    vaules: [platform.yaml, ", ["poolctl.yaml:7", "did you mean \"values\""]),
        ("clusters/*", "cluster/*", ["poolctl.yaml:8", "no file matches"]),
        ("prod.yaml", "absent.yaml", ["poolctl.yaml:7", "cannot read absent.yaml"]),
        ("kubernetes-prod", "../../escape", ["poolctl.yaml:5", "not a valid release name"]),
        ("tenant-prod", "..", ["poolctl.yaml:6", "not a valid namespace"]),
    ] {
        let dir = Dir::new();
        dir.edit("examples/fleet/poolctl.yaml", old, new);
        generate(&dir, "").refuses(&words);
    }
}
