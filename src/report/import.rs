//! The report of `import`.

use std::path::PathBuf;

use poolctl_base::text;
use poolctl_planner::Action;

use crate::ops::import::Import;
use crate::sources::disk;

pub fn text(import: &Import, written: &[PathBuf]) -> String {
    let (files, releases) = (super::written(written), text::count(import.releases.len(), "release"));
    if import.is_proven() {
        return format!(
            "{files}the plan of {releases} is none for all {}\n",
            text::count(import.proof.rows.len(), "pool")
        );
    }
    let mut changed = import.proof.clone();
    changed.rows.retain(|row| row.action() != Action::None);
    let outcome = if written.is_empty() {
        "nothing was written; pass --allow-changes to write them"
    } else {
        "do not apply them before you have mended that"
    };
    format!("{}{files}the files would change what is running: {outcome}\n", super::plan::View::of(&changed).text())
}

pub fn json(import: &Import, written: &[PathBuf]) -> String {
    let files: Vec<String> = written.iter().map(|path| disk::name(path)).collect();
    let row = |row: &crate::ops::plan::PlanRow| serde_json::json!({"name": row.id.name, "namespace": row.id.namespace, "action": row.action()});
    let pools: Vec<_> = import.proof.rows.iter().map(row).collect();
    super::json(serde_json::json!({"proven": import.is_proven(), "files": files, "pools": pools}))
}
