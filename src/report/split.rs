//! The report of `split`.

use std::path::PathBuf;

use poolctl_base::text;

use crate::ops::split::Split;
use crate::sources::disk;

const NEXT: &str = "\
Before you upgrade the cluster's release, run `poolctl adopt --apply -f POOL_FILE` for each pool:
without it, Helm deletes the pools that leave.";

pub fn text(split: &Split, written: &[PathBuf]) -> String {
    format!("{}parity holds for {}\n{NEXT}\n", super::written(written), text::count(split.proof.len(), "pool"))
}

pub fn json(split: &Split, written: &[PathBuf]) -> String {
    let files: Vec<String> = written.iter().map(|path| disk::name(path)).collect();
    super::json(serde_json::json!({"files": files, "pools": split.proof}))
}
