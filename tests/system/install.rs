//! The ways that people get the program. Each builds it anew, unoptimised to save time.

use crate::repository::repository;
use crate::support::page::Page;
use crate::support::{Dir, ROOT};

/// A folder with a git repository of the working tree in `source`, and the user's Rust toolchain.
fn with_source() -> Dir {
    let mut dir = repository();
    let home = std::env::var("HOME").unwrap();
    dir.set("CARGO_HOME", format!("{home}/.cargo"));
    dir.set("RUSTUP_HOME", format!("{home}/.rustup"));
    // These say where crates come from, and how to get there.
    let passes = |name: &str| {
        ["CARGO_HOME", "RUSTUP_HOME"].contains(&name)
            || ["CARGO_HTTP", "CARGO_NET", "CARGO_REGISTR", "SSL_"].iter().any(|start| name.starts_with(start))
            || name.to_lowercase().ends_with("_proxy")
    };
    for (name, value) in std::env::vars().filter(|(name, _)| passes(name)) {
        dir.set(&name, value);
    }
    // Four builds with debug information and incremental state would take gigabytes, and outlast the test.
    dir.set("CARGO_TARGET_DIR", dir.path("home/target"));
    dir.set("CARGO_INCREMENTAL", "0");
    dir.set("CARGO_PROFILE_DEV_DEBUG", "false");
    let copy = format!(
        "mkdir source && git -C '{ROOT}' ls-files -z --cached --others --exclude-standard | tar -C '{ROOT}' --null --ignore-failed-read -T - -c | tar -C source -x"
    );
    dir.sh(&format!("{copy} && cd source && git init -q && git add . && git commit -qm source")).ok();
    dir
}

#[test]
fn cargo_run_cargo_install_and_pre_commit_each_give_a_program_that_works() {
    let dir = with_source();
    let wanted = dir.run("template -f examples/cluster.yaml").ok().out;
    let readme = dir.read("source/README.md");
    let first = readme.lines().find(|line| line.starts_with("cargo run")).unwrap();
    assert_eq!(dir.sh(&format!("cd source && {first}")).ok().out, wanted);

    dir.sh("cargo install --debug --locked --root from-git --git \"file://$PWD/source\" poolctl").ok();
    // This also builds each crate from its package alone.
    dir.sh("cd source && cargo package --workspace --locked").ok();
    dir.sh("mkdir -p from-package/bin && cp \"$CARGO_TARGET_DIR\"/debug/poolctl from-package/bin").ok();
    // An installed program must need nothing of its source.
    dir.sh("mv source hidden").ok();
    let chart = dir.run("template lab examples/chart").ok().out;
    for program in ["from-git/bin/poolctl", "from-package/bin/poolctl"] {
        assert_eq!(dir.sh(&format!("{program} template -f examples/cluster.yaml")).ok().out, wanted);
        assert_eq!(dir.sh(&format!("{program} template lab examples/chart")).ok().out, chart);
        let page = Page::of_program(&dir.path(program), &dir, "-c examples/fleet/poolctl.yaml");
        page.get("").is(200, &["kubernetes-prod", "style.css"]);
        page.get("assets/style.css").is(200, &["@media"]);
    }
    dir.sh("mv hidden source").ok();

    let config =
        "repos: [{repo: source, rev: main, hooks: [{id: poolctl-generate, args: [-c, examples/fleet/poolctl.yaml]}]}]";
    dir.write(".pre-commit-config.yaml", config);
    dir.edit("examples/fleet/prod.yaml", "50Gi", "60Gi");
    let quickly =
        "CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16";
    dir.sh(&format!("{quickly} pre-commit run --all-files")).exits(1).says(&["updated examples/fleet/rendered"]);
}
