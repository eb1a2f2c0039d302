//! Keeps a user's comments in the files that `split` writes.

use poolctl_base::source::{Source, SourceKind, Span};
use poolctl_base::yaml::{self, FieldPath, Node, Segment};

use crate::values::edit::Editor;

/// Each edit reads the file again, so a very large cluster is written anew.
const MOST_EDITS: usize = 50;

/// The comments of one key.
#[derive(Default)]
struct Comments<'a> {
    above: Vec<&'a str>,
    beside: Option<&'a str>,
}

/// `original`, edited so that it has `wanted` under `keys`. None if the editor cannot do that.
pub fn edit(original: &str, keys: &'static [&'static str], wanted: &Node) -> Option<String> {
    let mut editor = Editor::new("", original, 0, keys).ok()?;
    if editor.get(&["nodeGroups"]).is_some_and(|groups| groups.entries().count() > MOST_EDITS) {
        return None;
    }
    editor.reconcile(&[], wanted).ok()?;
    let documents = yaml::load(&Source::new("", editor.text(), SourceKind::Values), &mut Vec::new()).ok()?;
    let is_alone = documents.iter().skip(1).all(|document| document.node.is_null());
    let is_wanted = editor.get(&[]).is_some_and(|found| found.clone().floats() == wanted.clone().floats());
    (is_alone && is_wanted).then(|| editor.text().to_owned())
}

/// The comments of the key of `node`, as lines for the top of a file.
pub fn heading(node: &Node) -> String {
    let Some(key) = node.key_span() else { return String::new() };
    let Comments { above, beside } = comments_at(&key);
    above.into_iter().chain(beside).map(|comment| format!("{comment}\n")).collect()
}

/// `document` as a file, in which each key has the comments that it had where it came from.
pub fn write(document: &Node) -> String {
    let plain = yaml::to_file(document);
    let mut commented = Vec::new();
    find_commented(document, &FieldPath::default(), &mut commented);
    if commented.is_empty() {
        return plain;
    }
    let Ok(written) = yaml::load_text("", &plain) else { return plain };
    let mut places: Vec<(Span, &Span)> =
        commented.iter().filter_map(|(path, origin)| Some((path.get(&written).key_span()?, origin))).collect();
    // From the end, so that no insertion moves a place that is still to come.
    places.sort_by_key(|(place, _)| std::cmp::Reverse(place.mark.start));
    let mut text = plain.clone();
    for (place, origin) in places {
        let (line, Comments { above, beside }) = (place.line_range(), comments_at(origin));
        if let Some(comment) = beside {
            text.insert_str(line.end, &format!(" {comment}"));
        }
        let margin = " ".repeat(indentation(&plain[line.clone()]));
        text.insert_str(line.start, &above.iter().map(|comment| format!("{margin}{comment}\n")).collect::<String>());
    }
    // A comment inside a folded string would become part of it.
    if yaml::load_text("", &text).is_ok_and(|reread| reread == written) { text } else { plain }
}

fn find_commented(node: &Node, path: &FieldPath, found: &mut Vec<(FieldPath, Span)>) {
    for (step, child) in node.children() {
        let is_key = matches!(step, Segment::Key(_));
        let path = path.with(step);
        if is_key && let Some(key) = child.key_span() {
            let comments = comments_at(&key);
            if !comments.above.is_empty() || comments.beside.is_some() {
                found.push((path.clone(), key));
            }
        }
        find_commented(child, &path, found);
    }
}

/// The comments of a key that starts its line in a file.
fn comments_at(key: &Span) -> Comments<'_> {
    let (text, line) = (key.source.text.as_str(), key.line_range());
    let before = text.get(line.start..key.mark.start as usize).unwrap_or("?");
    if key.source.kind != SourceKind::Values || !before.chars().all(|c| matches!(c, ' ' | '-')) {
        return Comments::default();
    }
    // A deeper line that starts with # may be the end of a block of text.
    let is_comment = |above: &&str| above.trim_start().starts_with('#') && indentation(above) <= before.len();
    let mut above: Vec<&str> = text[..line.start].lines().rev().take_while(is_comment).map(str::trim).collect();
    above.reverse();
    Comments { above, beside: trailing_comment(&text[line]) }
}

fn trailing_comment(line: &str) -> Option<&str> {
    let (mut quote, mut previous) = (None, ' ');
    for (at, current) in line.char_indices() {
        match (quote, current) {
            (None, '#') if previous.is_whitespace() => return Some(line[at..].trim_end()),
            (None, '"' | '\'') if matches!(previous, ' ' | '[' | '{' | ',') => quote = Some(current),
            (Some(open), _) if open == current && previous != '\\' => quote = None,
            _ => {}
        }
        previous = current;
    }
    None
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
