//! Approvals in a repository with a history.

use crate::repository::repository;

#[test]
fn an_approval_is_spent_once_merged_and_can_be_given_again() {
    let dir = repository();
    let sides = "--config examples/fleet/poolctl.yaml --from-ref HEAD";
    let (gate, approve) = (format!("plan {sides} --deny roll"), format!("approve {sides} --reason 'More room'"));
    let resize = |from: &str, to: &str| dir.edit("examples/fleet/prod.yaml", from, to);
    let commit = || dir.sh("git add -A && git commit -qm change").ok();
    let files = || dir.sh("ls .poolctl/approvals").out.lines().count();

    // A second thought takes the place of the first, and the folder is found from anywhere in the repository.
    resize("50Gi", "55Gi");
    dir.run(&approve).ok();
    resize("55Gi", "60Gi");
    dir.sh("cd examples/fleet && poolctl approve --from-ref HEAD --reason 'More room'")
        .ok()
        .says(&["wrote", "removed"]);
    dir.run(&gate).ok().says(&["More room"]);
    dir.run("approve --prune").ok().warns(&["no approval is spent"]);
    commit();

    resize("60Gi", "50Gi");
    commit();
    resize("50Gi", "60Gi");
    dir.run(&gate).exits(1).says(&["is spent"]);
    dir.sh("git mv .poolctl/approvals/* .poolctl/approvals/renamed.approval").ok();
    dir.run(&gate).exits(1);
    dir.run(&approve).ok();
    dir.run(&gate).ok();
    assert_eq!(files(), 2);
    dir.run("approve --prune --from-ref HEAD").ok().says(&["removed .poolctl/approvals/renamed.approval"]);
    assert_eq!(files(), 1);
    dir.run(&gate).ok();
}
