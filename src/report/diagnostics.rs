//! Errors and warnings, with the line that they are about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use poolctl_base::diagnostic::{Diagnostic, Severity};
use poolctl_base::source::{SourceKind, Span, char_floor};
use poolctl_base::{secrecy, text};

/// How much of a very long line is shown on each side of the place.
const REACH: usize = 200;

pub fn show(found: &Diagnostic) -> String {
    let level = if found.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let key = found.key.as_deref().map(|key| text::visible(&key[..char_floor(key, 300)]).replace('\n', "\\n"));
    let quoted = found.span.as_ref().filter(|span| matches!(span.source.kind, SourceKind::Values | SourceKind::Flag));
    let title = match &key {
        Some(key) if quoted.is_none() => format!("{key}: {}", found.message),
        _ => found.message.clone(),
    };
    let mut group = Group::with_title(level.primary_title(text::visible(&title).into_owned()));
    if let Some(span) = &found.span {
        let path = text::visible(&span.source.name).into_owned();
        group = match quoted {
            Some(_) => group.element(snippet(span, key).path(path)),
            None => group.element(Origin::path(path).line(span.mark.line as usize)),
        };
    }
    let helps = found.help.iter().map(|help| Level::HELP.message(text::visible(help).into_owned()));
    Renderer::styled().render(&[group.elements(helps)])
}

fn snippet<'a>(span: &Span, label: Option<String>) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let (source, line) = (&span.source.text, span.line_range());
    let secret = secrecy::secret_start_in_file(source, line.clone());
    let clamp = |at: usize| char_floor(source, at.clamp(line.start, secret.unwrap_or(line.end)));
    let start = clamp(span.mark.start as usize);
    let end = clamp((span.mark.end as usize).clamp(start, start + REACH));
    let piece = |from: usize, to: usize| text::visible(&source[from..to].replace('\t', " ")).into_owned();
    let (before, marked) = (piece(clamp(start.saturating_sub(REACH)), start), piece(start, end));
    let hidden = if secret.is_some() { secrecy::HIDDEN } else { "" };
    let is_about_the_secret = secret.is_some_and(|secret| start == secret);
    let range = before.len()..before.len() + if is_about_the_secret { hidden.len() } else { marked.len() };
    Snippet::source([before, marked, piece(end, clamp(end + REACH)), hidden.to_owned()].concat())
        .line_start(span.mark.line as usize)
        .annotation(AnnotationKind::Primary.span(range).label(label))
}
