//! Reads YAML as a template's `fromYaml` does, where even the words of an error reach the output.

use super::Node;
use super::events::{Event, FastEvents};
use super::load::Loader;
use crate::source::{Source, SourceKind};

/// Why [`load_first`] has no result.
pub enum Unreadable {
    /// Helm fails too, with this message.
    InGo(String),
    /// Helm may do otherwise.
    Other(String),
}

/// Reads only the first document, and adds no line end to the text.
pub fn load_first(text: &str) -> Result<Node, Unreadable> {
    if text.contains('?') && has_question_mark_in_brackets(text) {
        return Err(Unreadable::Other("a ? inside brackets needs quotes".to_owned()));
    }
    let (source, mut warnings) = (Source::new("text", text, SourceKind::Values), Vec::new());
    let mut loader = Loader::new(&source, text, &mut warnings);
    loader.first_document().map_err(|error| match loader.broken {
        // Go's port of libyaml is older than this rule.
        Some(message) if !message.ends_with("found unexpected ':'") => Unreadable::InGo(message),
        _ => Unreadable::Other(error.to_string()),
    })
}

/// Follows how deep a stream of events is inside brackets.
#[derive(Default)]
pub struct Brackets(usize);

impl Brackets {
    /// Takes the next event, and says whether it is plain text with a `?` inside brackets. Go ends the text there, and
    /// libyaml does not.
    pub fn has_question_mark(&mut self, event: &Event) -> bool {
        match event {
            Event::Start { flow: true, .. } => self.0 += 1,
            Event::End => self.0 = self.0.saturating_sub(1),
            Event::Scalar { text, plain: true, .. } => return self.0 > 0 && text.contains('?'),
            _ => {}
        }
        false
    }
}

fn has_question_mark_in_brackets(text: &str) -> bool {
    let mut brackets = Brackets::default();
    for (event, _) in FastEvents::new(text).map_while(Result::ok) {
        if brackets.has_question_mark(&event) {
            return true;
        }
        // libyaml slows down with each open bracket, and the loader refuses such depth anyway.
        if brackets.0 > crate::limits::DEPTH {
            break;
        }
    }
    false
}
