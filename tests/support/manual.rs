//! Runs the code blocks of the README and of `docs/`.
//!
//! A block's language says what it needs: `sh` only poolctl, `bash` other tools as well, and
//! `shell` a cluster, Cozystack's charts or the tests themselves.

use super::{Dir, Done, ROOT};

/// Runs the blocks of one language, those of a page in order in one folder, and counts them.
/// A `text` block that follows directly is what the block must print.
pub fn run_blocks(language: &str, folder: impl Fn() -> Dir) -> usize {
    let docs = std::fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in docs.chain([format!("{ROOT}/README.md").into()]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let parts: Vec<&str> = text.split("```").collect();
        let mut dir = None;
        for (index, block) in parts.iter().enumerate().skip(1).step_by(2) {
            let Some(script) = block.strip_prefix(&format!("{language}\n")) else { continue };
            let dir = dir.get_or_insert_with(&folder);
            let done = Done::of(dir.command(language).args(["-ec", script]), script).ok();
            let shown = parts
                .get(index + 2)
                .filter(|_| parts[index + 1].trim().is_empty())
                .and_then(|next| next.strip_prefix("text\n"));
            assert_eq!(done.out, shown.unwrap_or(&done.out), "{}: {script}", page.display());
            count += 1;
        }
    }
    count
}
