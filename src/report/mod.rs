//! Results as text for a terminal, as Markdown, and as JSON. Whatever came from input is escaped.

pub mod adopt;
pub mod diagnostics;
pub mod gate;
pub mod generate;
pub mod groups;
pub mod import;
pub mod nodes;
pub mod parity;
pub mod plan;
pub mod problems;
pub mod profiles;
pub mod split;
pub mod status;

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use serde::Serialize;

use crate::ops::plan::Cause;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const PLAIN: Style = Style::new();

/// A report with `"version": 1` and then `sections`.
pub fn json(sections: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Report<T> {
        version: u32,
        #[serde(flatten)]
        sections: T,
    }
    let json = serde_json::to_string_pretty(&Report { version: 1, sections }).expect("reports have string keys");
    // The escape reads as the same text to a JSON parser, and as no command to a CI runner.
    text::RUNNER_MARKS.iter().fold(json + "\n", |json, mark| json.replace(mark, &mark.replace('[', "\\u005b")))
}

/// A line for each file that was written.
pub fn written(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("wrote {}\n", text::visible(&path.display().to_string()))).collect()
}

/// Whether one name is in two namespaces, among pairs of a namespace and a name.
fn has_namesakes<'a>(mut named: impl Iterator<Item = (&'a String, &'a String)>) -> bool {
    let mut namespaces = std::collections::HashMap::new();
    named.any(|(namespace, name)| *namespaces.entry(name).or_insert(namespace) != namespace)
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", text::visible(text))
}

/// Rows in aligned columns; each cell has a style.
pub fn table(rows: &[Vec<(Style, String)>]) -> String {
    let width = |cell: &(Style, String)| text::visible(&cell.1).chars().count();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> =
        (0..columns).map(|at| rows.iter().filter_map(|row| row.get(at)).map(width).max().unwrap_or(0)).collect();
    let mut out = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, widest) in row.iter().zip(&widths) {
            line.push_str(&if cell.1.is_empty() { String::new() } else { paint(cell.0, &cell.1) });
            line.push_str(&" ".repeat(widest - width(cell) + 3));
        }
        out.extend([line.trim_end(), "\n"]);
    }
    out
}

/// A row with no styles.
pub fn row<T: Into<String>>(cells: impl IntoIterator<Item = T>) -> Vec<(Style, String)> {
    cells.into_iter().map(|cell| (PLAIN, cell.into())).collect()
}

pub fn coloured_diff(diff: &str) -> String {
    let style = |line: &str| match line.as_bytes().first() {
        Some(b'+') => GOOD,
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => PLAIN,
    };
    diff.split_terminator('\n').map(|line| paint(style(line), line) + "\n").collect()
}

/// `old → new`, or one of them where the other is absent or not known.
fn transition(from: &Node, to: &Node) -> String {
    let show = |node: &Node| text::brief(&yaml::inline(node));
    match (from.is_null(), to.is_null()) {
        (true, true) => "not set".to_owned(),
        (true, false) => format!("→ {}", show(to)),
        (false, true) => format!("{} → not set", show(from)),
        (false, false) => format!("{} → {}", show(from), show(to)),
    }
}

/// `  (prod.yaml:14)`.
fn location(cause: &Cause) -> String {
    match (&cause.file, cause.line) {
        (Some(file), Some(line)) => format!("  ({file}:{line})"),
        (Some(flag), None) => format!("  ({flag})"),
        _ => String::new(),
    }
}

/// `diskSize: 100Gi → 200Gi  (prod.yaml:14)`.
fn cause_line(cause: &Cause) -> String {
    let doubt = if cause.inferred { ", inferred" } else { "" };
    format!("{}: {}{doubt}{}", text::brief(&cause.key), transition(&cause.from, &cause.to), location(cause))
}

/// Text that Markdown shows as it is, on one line, also in a table and without mentioning anyone.
fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in text::visible(text).chars() {
        match c {
            '\n' => escaped.push(' '),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '!' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    text::inert(&escaped)
}

/// A code block whose fence is longer than any run of backticks inside.
fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}{fence}\n", text::inert(&text::visible(code)))
}
