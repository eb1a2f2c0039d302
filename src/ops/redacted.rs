//! Diffs of objects that show of a secret only that it changed.

use std::ops::Range;

use poolctl_base::secrecy::{self, HIDDEN};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{FieldPath, Node, diff};
use poolctl_planner::k8s::{self, Object, Objects, sealed};
use poolctl_planner::secrets::Secrets;

use crate::render::secrets::SecretValues;

fn stand_in(secret: &Node, earlier: &Node) -> &'static str {
    if earlier.is_null() || earlier == secret || sealed::is_same(earlier, secret) {
        HIDDEN
    } else {
        "(hidden, changed)"
    }
}

/// Hides the secrets in two versions of the tree at `root`. One that differs says so in the later version.
pub fn pair(secrets: &Secrets, root: &FieldPath, earlier: &mut Node, later: &mut Node) {
    secrets.replace(root, later, &|path, secret| stand_in(secret, path.get(earlier)).into());
    secrets.hide(root, earlier);
}

/// A unified diff of two streams, with their secrets hidden and every other byte as it is. `known` are the secrets that
/// either was rendered from.
pub fn stream_diff(old: &str, new: &str, [old_name, new_name]: [&str; 2], known: &SecretValues) -> String {
    let read = |text: &str| k8s::documents(&Source::new("", text, SourceKind::Objects)).ok();
    let (before, after) = (read(old), read(new));
    let hidden_old = match &before {
        Some(before) => hide(old, before, after.as_deref().unwrap_or_default(), known, |_, _| HIDDEN),
        None => hide_by_line(old),
    };
    let hidden_new = match &after {
        Some(after) => hide(new, after, before.as_deref().unwrap_or_default(), known, stand_in),
        None => hide_by_line(new),
    };
    if hidden_old == hidden_new && old != new {
        return format!("--- {old_name}\n+++ {new_name}\n Only the way a secret is written differs.\n");
    }
    diff::unified(&hidden_old, &hidden_new, old_name, new_name)
}

/// `text`, which `objects` were read from, with `words` for each secret and what `others` have in its place.
fn hide(
    text: &str,
    objects: &[Object],
    others: &[Object],
    known: &SecretValues,
    words: fn(&Node, &Node) -> &'static str,
) -> String {
    let (by_key, nothing) = (Objects::new(others.to_vec()), Node::default());
    let mut found: Vec<(Range<usize>, &str)> = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        // A template with another secret has another name, so its place in the stream has to do.
        let in_its_place = others.get(index).filter(|other| other.kind == object.kind);
        let other = by_key.counterpart(object, "").or(in_its_place).map_or(&nothing, Object::data);
        let secrets = if object.kind.is_empty() { Secrets::of_values() } else { Secrets::of(object.group_kind()) };
        let mut paths = secrets.find(&FieldPath::default(), object.data());
        // What stands in the place of a known secret is another version of it.
        paths.extend(known.find(object.data()).into_iter().chain(known.find(other)));
        for path in paths {
            let secret = path.get(object.data());
            let span = secret.span().filter(|_| !secret.is_collection() && !secret.is_null());
            found.extend(span.map(|span| (span.mark.range(), words(secret, path.get(other)))));
        }
        found.extend(known.find_keys(object.data()).into_iter().map(|span| (span.mark.range(), HIDDEN)));
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if known.is_comment(line) {
            found.push((start..start + line.len(), "# (hidden)"));
        }
        start += line.len();
    }
    found.sort_by_key(|(range, _)| range.start);
    let (mut hidden, mut copied) = (String::new(), 0);
    for (range, words) in found {
        // An alias leads to the same place a second time.
        if range.start >= copied {
            hidden += &text[copied..range.start];
            hidden += words;
            copied = range.start + text[range].trim_end().len();
        }
    }
    hidden + &text[copied..]
}

/// Hides what looks like a secret in a text that is not YAML: the rest of its line, and the lines beneath it.
fn hide_by_line(text: &str) -> String {
    let mut hidden = String::new();
    let mut indent_of_secret = None;
    for line in text.lines() {
        let indent = line.len() - line.trim_start_matches([' ', '-']).len();
        if indent_of_secret.is_some_and(|secret| indent > secret || line.trim().is_empty()) {
            continue;
        }
        let start = secrecy::secret_start(line);
        indent_of_secret = start.map(|_| indent);
        hidden += &start.map_or_else(|| format!("{line}\n"), |start| format!("{}{HIDDEN}\n", &line[..start]));
    }
    hidden
}
