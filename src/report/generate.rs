//! The report of `generate`.

use poolctl_base::text;

use super::coloured_diff;
use crate::ops::generate::{Difference, Generation};
use crate::ops::redacted;
use crate::sources::disk;

fn action(difference: &Difference) -> &'static str {
    match (&difference.old, &difference.new) {
        (None, _) => "create",
        (_, None) => "remove",
        _ => "update",
    }
}

/// What would change, as diffs.
pub fn checked(generation: &Generation) -> String {
    if generation.differences.is_empty() {
        return up_to_date(generation);
    }
    let diffs: String = generation.differences.iter().map(file_diff).collect();
    format!("{diffs}{} out of date: run `poolctl generate`\n", text::count(generation.differences.len(), "file"))
}

/// What a save changes.
pub fn saved(generation: &Generation) -> String {
    if generation.differences.is_empty() {
        return up_to_date(generation);
    }
    let mut out = String::new();
    for difference in &generation.differences {
        out += &format!("{}d {}\n", action(difference), text::visible(&disk::name(&difference.path)));
    }
    format!("{out}{} changed, {} up to date\n", text::count(generation.differences.len(), "file"), generation.unchanged)
}

fn up_to_date(generation: &Generation) -> String {
    format!("{} up to date\n", text::count(generation.unchanged, "file"))
}

fn file_diff(Difference { path, old, new, secrets, .. }: &Difference) -> String {
    let old = &old.as_ref().map(|contents| String::from_utf8_lossy(contents).into_owned());
    let title = |text: &Option<String>, side: &str| match text {
        Some(_) => format!("{side}/{}", disk::name(path)),
        None => "/dev/null".to_owned(),
    };
    let (before, after) = (old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default());
    coloured_diff(&redacted::stream_diff(before, after, [&title(old, "a"), &title(new, "b")], secrets))
}

pub fn json(generation: &Generation, written: bool) -> String {
    let file = |difference: &Difference| serde_json::json!({"path": disk::name(&difference.path), "action": action(difference)});
    let files: Vec<_> = generation.differences.iter().map(file).collect();
    super::json(serde_json::json!({"written": written, "files": files, "unchanged": generation.unchanged}))
}
