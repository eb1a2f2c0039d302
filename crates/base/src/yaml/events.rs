//! A safe iterator over libyaml's events. All use of that library is here.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as sys;

use crate::source::Mark;

/// One step through a YAML text.
#[derive(Debug, PartialEq)]
pub enum Event {
    DocumentStart,
    Alias(String),
    Scalar {
        text: String,
        plain: bool,
        anchor: Option<String>,
        tag: Option<String>,
    },
    /// A map or list begins; `flow` is the style with brackets.
    Start {
        map: bool,
        flow: bool,
        anchor: Option<String>,
    },
    /// The innermost map or list ends.
    End,
}

/// Why and where the text is not YAML.
#[derive(Debug)]
pub struct SyntaxError {
    pub problem: String,
    pub at: usize,
    /// Where the construct that went wrong began.
    pub context_at: Option<usize>,
    /// The line that Go's port of libyaml names in its message.
    pub line_in_go: Option<u64>,
}

/// The events of a text, from the fast reader if it can give them. An `End` then has no place.
pub enum FastEvents<'a> {
    Read(std::vec::IntoIter<(Event, Mark)>),
    Libyaml(Events<'a>),
}

impl<'a> FastEvents<'a> {
    pub fn new(text: &'a str) -> Self {
        match super::quick::events(text) {
            Some(events) => Self::Read(events.into_iter()),
            None => Self::Libyaml(Events::new(text)),
        }
    }
}

impl Iterator for FastEvents<'_> {
    type Item = Result<(Event, Mark), SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Read(events) => events.next().map(Ok),
            Self::Libyaml(events) => events.next(),
        }
    }
}

/// The events of a text, from libyaml.
pub struct Events<'a> {
    // Boxed because the parser points into itself.
    parser: Box<MaybeUninit<sys::yaml_parser_t>>,
    done: bool,
    text: PhantomData<&'a str>,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parser = Box::new(MaybeUninit::uninit());
        // SAFETY: the parser is initialised before any other call, and `text` outlives it.
        unsafe {
            assert!(sys::yaml_parser_initialize(parser.as_mut_ptr()).ok, "out of memory");
            sys::yaml_parser_set_encoding(parser.as_mut_ptr(), sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(parser.as_mut_ptr(), text.as_ptr(), text.len() as _);
        }
        Self { parser, done: false, text: PhantomData }
    }

    /// Reads one of libyaml's events. It is nothing if it only ends a document, or starts or ends the stream.
    pub fn step(&mut self) -> Result<Option<(Event, Mark)>, SyntaxError> {
        let mut raw = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: a successful parse fills the event, which is copied and then freed once.
        unsafe {
            if !sys::yaml_parser_parse(self.parser.as_mut_ptr(), raw.as_mut_ptr()).ok {
                self.done = true;
                return Err(self.error());
            }
            let filled = raw.assume_init_ref();
            self.done = filled.type_ == sys::YAML_STREAM_END_EVENT;
            let mark = Mark {
                start: filled.start_mark.index as u32,
                end: filled.end_mark.index as u32,
                line: filled.start_mark.line as u32 + 1,
            };
            let event = copy(filled);
            sys::yaml_event_delete(raw.as_mut_ptr());
            Ok(event.map(|event| (event, mark)))
        }
    }

    fn error(&self) -> SyntaxError {
        // SAFETY: initialised in `new`; the messages are static C strings or null.
        let (parser, problem) = unsafe {
            let parser = self.parser.assume_init_ref();
            (parser, string(parser.problem.cast()))
        };
        let at = match parser.error {
            sys::YAML_READER_ERROR => parser.problem_offset,
            _ => parser.problem_mark.index,
        };
        // Go counts from 1 only for the scanner's errors, and names no line for the first.
        let line = parser.problem_mark.line;
        SyntaxError {
            line_in_go: (line > 0).then_some(line + u64::from(parser.error == sys::YAML_SCANNER_ERROR)),
            problem: problem.unwrap_or_default(),
            at: at as usize,
            context_at: (!parser.context.is_null()).then_some(parser.context_mark.index as usize),
        }
    }
}

impl Iterator for Events<'_> {
    type Item = Result<(Event, Mark), SyntaxError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.done {
            if let Some(event) = self.step().transpose() {
                return Some(event);
            }
        }
        None
    }
}

impl Drop for Events<'_> {
    fn drop(&mut self) {
        // SAFETY: initialised in `new`, and not used again.
        unsafe { sys::yaml_parser_delete(self.parser.as_mut_ptr()) }
    }
}

/// # Safety
/// `raw` must be an event that libyaml filled and that has not been freed.
unsafe fn copy(raw: &sys::yaml_event_t) -> Option<Event> {
    // SAFETY: each arm reads the union member that the event's type names.
    unsafe {
        Some(match raw.type_ {
            sys::YAML_DOCUMENT_START_EVENT => Event::DocumentStart,
            sys::YAML_ALIAS_EVENT => Event::Alias(string(raw.data.alias.anchor)?),
            sys::YAML_SCALAR_EVENT => {
                let scalar = raw.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                Event::Scalar {
                    text: String::from_utf8_lossy(bytes).into_owned(),
                    plain: scalar.style == sys::YAML_PLAIN_SCALAR_STYLE,
                    anchor: string(scalar.anchor),
                    tag: string(scalar.tag),
                }
            }
            sys::YAML_SEQUENCE_START_EVENT => Event::Start {
                map: false,
                flow: raw.data.sequence_start.style == sys::YAML_FLOW_SEQUENCE_STYLE,
                anchor: string(raw.data.sequence_start.anchor),
            },
            sys::YAML_MAPPING_START_EVENT => Event::Start {
                map: true,
                flow: raw.data.mapping_start.style == sys::YAML_FLOW_MAPPING_STYLE,
                anchor: string(raw.data.mapping_start.anchor),
            },
            sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Event::End,
            _ => return None,
        })
    }
}

/// # Safety
/// `pointer` must be null or point at a string that ends in NUL.
unsafe fn string(pointer: *const u8) -> Option<String> {
    // SAFETY: guaranteed by the caller.
    let read = || unsafe { CStr::from_ptr(pointer.cast()) }.to_string_lossy().into_owned();
    (!pointer.is_null()).then(read)
}
