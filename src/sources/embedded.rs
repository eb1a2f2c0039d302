//! YAML that is held in a string of other YAML, such as a ConfigMap's values or an inline patch.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Mark, Source, SourceKind};
use poolctl_base::yaml::{self, Node, Origin};

/// The documents in the string `holder`. Each value is located in the file that holds the string.
pub fn documents(holder: &Node) -> Result<Vec<Node>> {
    let inner = Source::new("", holder.text(), SourceKind::Objects);
    let is_secret = holder.origin.as_ref().is_some_and(|origin| origin.source.kind == SourceKind::Secret);
    let placing = holder.origin.as_ref().map(|origin| Placing::new(origin, &inner));
    let loaded = yaml::load(&inner, &mut Vec::new()).map_err(|mut error| {
        if is_secret {
            return Diagnostic::error("this is not valid YAML").at(holder.span()).into();
        }
        for found in &mut error.0 {
            found.span = found.span.take().zip(placing.as_ref()).map(|(mut span, placing)| {
                span.mark = placing.outer(span.mark);
                span.source = placing.origin.source.clone();
                span
            });
        }
        error
    })?;
    let mut nodes: Vec<Node> =
        loaded.into_iter().map(|document| document.node).filter(|node| !node.is_null()).collect();
    for node in &mut nodes {
        node.walk_mut(&mut |node| {
            node.origin = node.origin.take().zip(placing.as_ref()).map(|(origin, placing)| Origin {
                source: placing.origin.source.clone(),
                value: placing.outer(origin.value),
                key: placing.outer(origin.key),
            });
        });
        if is_secret {
            conceal(node);
        }
    }
    Ok(nodes)
}

/// The first document in the string `holder`, which is all that Helm's libraries read.
pub fn first(holder: &Node) -> Result<Node> {
    Ok(documents(holder)?.into_iter().next().unwrap_or_default())
}

/// Marks every value of `node` as a Secret's, so that no message or report shows it.
pub fn conceal(node: &mut Node) {
    node.walk_mut(&mut |node| {
        let (name, line) =
            node.origin.as_ref().map_or(("a Secret", 1), |origin| (&origin.source.name, origin.value.line));
        let text = match node.as_str() {
            Some(text) => text.to_owned(),
            None if node.is_collection() => String::new(),
            None => yaml::inline(node),
        };
        let mark = Mark { start: 0, end: text.len() as u32, line };
        node.origin = Some(Origin { source: Source::new(name, text, SourceKind::Secret), value: mark, key: mark });
    });
}

/// Where the lines of a string stand in the file that holds it.
struct Placing<'a> {
    origin: &'a Origin,
    /// Empty unless the file has the string line by line.
    lines: Vec<Line>,
}

struct Line {
    inner_start: u32,
    outer: Mark,
}

impl<'a> Placing<'a> {
    fn new(origin: &'a Origin, inner: &Arc<Source>) -> Self {
        let written = origin.source.text.get(origin.value.range()).unwrap_or_default();
        let mut outer_lines = written.split_inclusive('\n');
        let (mut start, mut line) = (origin.value.start, origin.value.line);
        if written.starts_with('|') {
            // The string starts on the line after a block's heading.
            start += outer_lines.next().map_or(0, str::len) as u32;
            line += 1;
        } else if origin.value.start != 0 {
            // Only a whole file, as a generator reads one, stands as it is without being a block.
            return Self { origin, lines: Vec::new() };
        }
        let (mut lines, mut inner_start) = (Vec::new(), 0);
        for (inner_line, outer_line) in inner.text.split_inclusive('\n').zip(outer_lines) {
            let margin = |text: &str| text.len() - text.trim_start_matches(' ').len();
            let indent = margin(outer_line).saturating_sub(margin(inner_line)) as u32;
            let end = start + outer_line.trim_end().len() as u32;
            lines.push(Line { inner_start, outer: Mark { start: (start + indent).min(end), end, line } });
            inner_start += inner_line.len() as u32;
            start += outer_line.len() as u32;
            line += 1;
        }
        Self { origin, lines }
    }

    fn outer(&self, inner: Mark) -> Mark {
        let Some(line) = self.lines.get((inner.line as usize).saturating_sub(1)) else { return self.origin.value };
        // A substituted variable may have made the line longer than it is in the file.
        let shift = |at: u32| (line.outer.start + at.saturating_sub(line.inner_start)).min(line.outer.end);
        Mark { start: shift(inner.start), end: shift(inner.end), line: line.outer.line }
    }
}
