//! What a plan has covered, as lines for people.

use poolctl_base::text;

use crate::ops::plan::{Coverage, Plan};

fn word(state: Coverage) -> &'static str {
    match state {
        Coverage::Planned => "planned",
        Coverage::Unrelated => "unrelated",
        Coverage::Unread => "unread",
    }
}

/// One line with the counts, and with `verbose` one for each resource that was not planned. A release by itself needs none.
pub fn lines(Plan { coverage, unbuilt, .. }: &Plan, verbose: bool) -> Vec<String> {
    let beyond = (*unbuilt > 0).then(|| format!("beyond the change's reach: {}", text::count(*unbuilt, "folder")));
    if coverage.iter().all(|one| one.state == Coverage::Planned && one.kind == "Release") {
        return Vec::from_iter(beyond);
    }
    let count = |state| format!("{} {}", coverage.iter().filter(|one| one.state == state).count(), word(state));
    let counts = [Coverage::Planned, Coverage::Unrelated, Coverage::Unread].map(count);
    let mut lines = vec![format!("changed resources: {}", counts.join(", "))];
    lines.extend(beyond);
    for one in coverage.iter().filter(|one| verbose && one.state != Coverage::Planned) {
        let file = one.file.as_deref().map_or_else(String::new, |file| format!("  ({})", text::brief(file)));
        lines.push(format!(
            "{} {}/{}: {}{file}",
            word(one.state),
            text::brief(&one.kind),
            text::brief(&one.name),
            one.why.replace('\n', " ")
        ));
    }
    lines
}
