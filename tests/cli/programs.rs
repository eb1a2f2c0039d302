//! Other programs: their time limit, their words, and the folders that are made for them.

use crate::CLUSTER;
use crate::support::Dir;

#[test]
fn a_program_that_hangs_is_given_up() {
    let mut dir = Dir::new();
    dir.set("POOLCTL_TIMEOUT", "200ms");
    dir.write(".git/HEAD", "");
    dir.write("top/kustomization.yaml", "resources: [a.yaml]\n");
    for (program, command) in [
        ("kubectl", format!("plan --live {CLUSTER}")),
        ("git", format!("plan --from-ref HEAD {CLUSTER}")),
        ("kustomize", "template -k top".to_owned()),
        ("helm", "helm-plugins".to_owned()),
    ] {
        // One keeps its output open, and the other does not.
        for script in ["exec sleep 60", "exec sleep 60 >&- 2>&-"] {
            dir.program(program, script);
            dir.run(&command).refuses(&[&format!("{program} did not answer within"), "POOLCTL_TIMEOUT"]);
        }
    }
    dir.set("POOLCTL_TIMEOUT", "soon");
    dir.run("template -k top").refuses(&["POOLCTL_TIMEOUT is \"soon\""]);
}

#[test]
fn a_kubectl_that_prints_nothing_is_an_error() {
    let dir = Dir::new();
    dir.program("kubectl", "true");
    for command in ["template --live", "plan --live", "state", "status --live"] {
        dir.run(&format!("{command} {CLUSTER}")).refuses(&["kubectl printed nothing"]);
    }
}

#[test]
fn what_a_program_says_has_no_secret_and_no_command_for_a_runner() {
    let dir = Dir::new();
    let words = r"printf 'GET https://me:marlin@api failed\n ::error::a\nb ##[error]c\n' >&2";
    for (ending, status) in [("exit 1", 2), (r#"echo '{"kind": "List", "items": []}'"#, 0)] {
        dir.program("kubectl", &format!("{words}; {ending}"));
        let said = dir.run(&format!("template --live {CLUSTER}")).exits(status).warns(&["(hidden)@api failed"]).err;
        assert!(!said.contains("marlin") && !said.contains("##["), "{said}");
        assert!(!said.lines().any(|line| line.trim_start().starts_with("::")), "{said}");
    }
}

/// A folder in which `poolctl template -k top` makes a scratch folder, and then meets `script` as its kustomize.
fn with_scratch(script: &str) -> Dir {
    let mut dir = Dir::new();
    dir.write("top/a.yaml", "{kind: ConfigMap, metadata: {name: a}}\n");
    dir.write("tmp/other", "");
    dir.set("TMPDIR", dir.path("tmp"));
    dir.program("kustomize", &format!("ls -ld tmp/poolctl-* > seen; {script}"));
    dir
}

#[cfg(unix)]
#[test]
fn a_scratch_folder_is_private_and_goes_at_a_signal() {
    for (signal, status) in [("TERM", 143), ("HUP", 129)] {
        let dir = with_scratch(&format!("kill -s {signal} $PPID; exec sleep 5"));
        dir.sh("umask 022; poolctl template -k top; exit $?").exits(status);
        assert!(dir.read("seen").starts_with("drwx------"), "{}", dir.read("seen"));
        assert_eq!(dir.sh("ls tmp").out, "other\n");
    }
}

#[cfg(unix)]
#[test]
fn the_next_run_removes_the_folder_of_a_killed_one_and_no_other() {
    let dir = with_scratch("kill -s KILL $PPID");
    dir.sh("poolctl template -k top; ls tmp").says(&["poolctl-scratch-"]);
    // The inner run starts while the outer one's folder is in use.
    dir.program(
        "kustomize",
        "if [ ! -e inner ]; then touch inner; poolctl template -k top; ls tmp > during; fi; exit 1",
    );
    dir.run("template -k top").exits(2);
    assert_eq!(dir.read("during").matches("poolctl-scratch-").count(), 1);
    assert_eq!(dir.sh("ls tmp").out, "other\n");
}
