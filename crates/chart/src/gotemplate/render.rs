//! One render of a chart: its state, its calls from template to template, and its errors.

use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use poolctl_base::diagnostic::{self, Diagnostic};
use poolctl_base::source::{Source, SourceKind, Span};
use poolctl_base::text;

use super::budget::{self, Budget};
use super::tree::{Place, Template, Text};
use super::{CallSite, Chance, Fault, Host, ParsedFile, Str, Templates, Value, parser};
use crate::functions::{Dice, Patterns};

/// What Go prints for nil. Helm removes it from a file's output and from that of `tpl`, and not from an `include`.
pub const NO_VALUE: &[u8] = b"<no value>";

/// The stack that one template may need, with its deepest blocks and the deepest value, in a debug build.
const STACK_NEEDED: usize = 1 << 20;
const STACK_ADDED: usize = 8 << 20;
/// Bytes of `tpl` arguments whose parsed form is kept. A tree takes many times the size of its text.
const CACHED_BYTES: usize = 1 << 20;
/// Bytes in the `tpl` arguments that are running at one time.
const TPL_BYTES: usize = 4 << 20;
/// Callers that an error names.
const CALLERS_SHOWN: usize = 10;

/// The result of running part of a template.
pub type Ran<T> = Result<T, Box<Diagnostic>>;

/// The output from `start` up to the next stretch was written by the text or action at `span`.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub start: usize,
    pub span: Span,
}

/// A template that is running.
pub struct Frame<'a> {
    pub text: &'a Text,
    /// Where its variables start in [`Render::variables`].
    pub base: usize,
    pub caller: Option<Caller<'a>>,
    /// The levels of nesting that it and its callers may take.
    nesting: usize,
    /// Its output goes into a string, and not straight into the file.
    pub is_captured: bool,
}

/// The place from which a template was called.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub frame: &'a Frame<'a>,
    pub place: Place,
    /// The name that `include` was given.
    pub included: Option<&'a Str>,
}

impl Frame<'_> {
    fn callers(&self) -> impl Iterator<Item = Caller<'_>> {
        std::iter::successors(self.caller, |caller| caller.frame.caller)
    }

    /// The place in a file that stands for `place`, which may be inside an argument of `tpl`.
    pub fn site(&self, place: Place) -> CallSite {
        let chain =
            [(self.text, place)].into_iter().chain(self.callers().map(|caller| (caller.frame.text, caller.place)));
        let mut spans = chain.filter(|(text, _)| !text.is_value).map(|(text, place)| text.span(place));
        let span = spans.next().unwrap_or_else(|| self.text.span(place));
        CallSite { span, callers: spans.collect() }
    }

    #[cold]
    pub fn error(&self, place: Place, fault: impl Into<Fault>) -> Box<Diagnostic> {
        let CallSite { span, mut callers } = self.site(place);
        let mut error = Diagnostic::error(fault.into().message).at(span);
        if self.text.is_value {
            error = error.help(in_value(self.text, place));
        }
        callers.dedup_by_key(|span| (Arc::as_ptr(&span.source), span.mark));
        if callers.len() > CALLERS_SHOWN {
            callers.drain(CALLERS_SHOWN / 2..callers.len() - CALLERS_SHOWN / 2);
        }
        error.help.extend(callers.iter().map(|span| format!("included from {span}")));
        Box::new(error)
    }

    #[inline]
    pub fn check<T>(&self, place: Place, result: Result<T, Fault>) -> Ran<T> {
        result.map_err(|fault| self.error(place, fault))
    }
}

fn in_value(text: &Text, place: Place) -> String {
    format!("this is in line {} of the text given to tpl", text.span(place).mark.line)
}

/// One run of a chart's templates, which share its limits.
pub struct Render<'a> {
    templates: &'a Templates,
    pub(super) host: &'a mut dyn Host,
    /// A missing key has no value, and that is printed. Helm makes it nil, and prints nothing.
    pub has_go_defaults: bool,
    pub(super) dice: Dice,
    pub(super) patterns: Patterns,
    budget: Option<Budget>,
    pub(super) out: Vec<u8>,
    /// Bytes of output in the files that are done.
    pub(super) written: usize,
    pub(super) trace: Option<Vec<Stretch>>,
    pub(super) variables: Vec<Option<Value>>,
    /// The arguments of the calls that are being evaluated.
    pub(super) arguments: Vec<Value>,
    parsed: foldhash::HashMap<Str, Rc<ParsedFile>>,
    parsed_bytes: usize,
    /// The arguments of `tpl` that are running. What they define is visible only until they end.
    running: Vec<Rc<ParsedFile>>,
}

impl<'a> Render<'a> {
    pub fn new(templates: &'a Templates, host: &'a mut dyn Host, chance: Chance) -> Self {
        Self {
            templates,
            host,
            has_go_defaults: false,
            dice: Dice::new(chance),
            patterns: Patterns::default(),
            budget: None,
            out: Vec::new(),
            written: 0,
            trace: None,
            variables: Vec::new(),
            arguments: Vec::new(),
            parsed: Default::default(),
            parsed_bytes: 0,
            running: Vec::new(),
        }
    }

    /// The output of the template `name`.
    pub fn run(&mut self, name: &str, dot: Value) -> diagnostic::Result<Vec<u8>> {
        let Some(template) = self.templates.get(&name.into()) else {
            return Err(Diagnostic::error(format!("there is no template {name}")).into());
        };
        self.dice.restart(name);
        let mut budget = self.budget.take().unwrap_or_else(Budget::new);
        let ran = budget.during(|| self.enter(template, dot, None, false));
        self.budget = Some(budget);
        self.arguments.clear();
        let out = std::mem::take(&mut self.out);
        ran.map_err(|error| *error)?;
        self.written += out.len();
        if let Some(trace) = &mut self.trace {
            let removed: Vec<usize> = out.find_iter(NO_VALUE).collect();
            for stretch in trace {
                let before = &removed[..removed.partition_point(|&at| at < stretch.start)];
                let overhang = before.last().map_or(0, |at| (at + NO_VALUE.len()).saturating_sub(stretch.start));
                stretch.start -= before.len() * NO_VALUE.len() - overhang;
            }
        }
        Ok(if !self.has_go_defaults && out.contains_str(NO_VALUE) { out.replace(NO_VALUE, "") } else { out })
    }

    /// As [`Render::run`], with the place that wrote each stretch of the output.
    pub fn run_traced(&mut self, name: &str, dot: Value) -> diagnostic::Result<(Vec<u8>, Vec<Stretch>)> {
        self.trace = Some(Vec::new());
        let out = self.run(name, dot);
        let trace = self.trace.take().unwrap_or_default();
        Ok((out?, trace))
    }

    fn enter(&mut self, template: &Template, dot: Value, caller: Option<Caller>, captures: bool) -> Ran<()> {
        let mut frame = Frame {
            text: &template.text,
            base: self.variables.len(),
            caller,
            nesting: template.nesting,
            is_captured: captures,
        };
        if let Some(caller) = caller {
            frame.nesting += caller.frame.nesting + 2;
            frame.is_captured |= caller.frame.is_captured;
            caller
                .frame
                .check(caller.place, check_depth(&frame).and_then(|()| budget::spend(2 + template.slots / 8)))?;
        }
        let dot = if dot.is_nil() { Value::Missing } else { dot };
        let variable_bytes = template.slots * size_of::<Value>();
        budget::take(variable_bytes);
        self.variables.push(Some(dot.clone()));
        self.variables.resize_with(frame.base + template.slots, || None);
        let ran = stacker::maybe_grow(STACK_NEEDED, STACK_ADDED, || self.nodes(&frame, &template.body, &dot));
        self.variables.truncate(frame.base);
        budget::release(variable_bytes);
        ran.map(drop)
    }

    /// Runs the template `name`, as `template` does or, if the caller says so, as `include` does.
    pub(super) fn call_template(&mut self, name: &Str, dot: Value, caller: Caller) -> Ran<()> {
        let mut local = None;
        for template in self.running.iter().filter_map(|file| file.defined.get(name)) {
            if !template.is_blank() || (local.is_none() && self.templates.get(name).is_none()) {
                local = Some(template.clone());
            }
        }
        let Some(template) = local.as_ref().or_else(|| self.templates.get(name)) else {
            let mut error =
                caller.frame.error(caller.place, format!("there is no template \"{}\"", text::brief(&name.lossy())));
            error.help.splice(..0, text::did_you_mean(&name.lossy(), self.templates.names()));
            return Err(error);
        };
        self.enter(template, dot, Some(caller), caller.included.is_some())
    }

    pub(super) fn include(&mut self, frame: &Frame, place: Place, name: &Str, dot: Value) -> Ran<Value> {
        let start = self.out.len();
        self.call_template(name, dot, Caller { frame, place, included: Some(name) })?;
        let text = self.out[start..].into();
        self.out.truncate(start);
        Ok(text)
    }

    pub(super) fn tpl(&mut self, frame: &Frame, place: Place, text: &Str, dot: Value) -> Ran<Value> {
        if !text.contains_str("{{") {
            return Ok(if text.contains_str(NO_VALUE) {
                text.replace(NO_VALUE, "").into()
            } else {
                text.clone().into()
            });
        }
        let running: usize = self.running.iter().map(|file| file.body.text.source.text.len()).sum();
        if running + text.len() > TPL_BYTES {
            let message = format!("the text given to tpl is longer than the limit of {} MiB", TPL_BYTES >> 20);
            return Err(frame.error(place, message));
        }
        let file = self.parse_value(frame, place, text)?;
        let start = self.out.len();
        self.running.push(file.clone());
        let ran = self.enter(&file.body, dot, Some(Caller { frame, place, included: None }), true);
        self.running.pop();
        ran?;
        let text = self.out[start..].replace(NO_VALUE, "");
        self.out.truncate(start);
        Ok(text.into())
    }

    fn parse_value(&mut self, frame: &Frame, place: Place, value: &Str) -> Ran<Rc<ParsedFile>> {
        if let Some(file) = self.parsed.get(value) {
            return Ok(file.clone());
        }
        let Ok(text) = str::from_utf8(value) else {
            return Err(frame.error(place, Fault::inexact("a template that is not UTF-8")));
        };
        frame.check(place, budget::spend(60 + text.len() / 4))?;
        let text = Arc::new(Text::new(Source::new("tpl", text, SourceKind::Objects), true));
        let parsed = stacker::maybe_grow(STACK_NEEDED, STACK_ADDED, || parser::parse(&text));
        let parsed = parsed.and_then(|file| file.check_functions().map(|()| file));
        let file = Rc::new(parsed.map_err(|syntax| {
            let mut error = frame.error(place, format!("tpl: {}", syntax.message));
            error.help.splice(..0, [in_value(&text, syntax.place)].into_iter().chain(syntax.help));
            error
        })?);
        if self.parsed_bytes + value.len() <= CACHED_BYTES {
            self.parsed_bytes += value.len();
            self.parsed.insert(value.clone(), file.clone());
        }
        Ok(file)
    }
}

fn check_depth(frame: &Frame) -> Result<(), Fault> {
    if frame.nesting > budget::CALL_NESTING {
        let limit = budget::CALL_NESTING;
        return Err(Fault::limit(format!("templates call each other deeper than the limit of {limit} levels")));
    }
    // Each call adds to the nesting, so a shallow chain need not be searched.
    if frame.nesting > budget::INCLUDES
        && let Some(name) = frame.caller.and_then(|caller| caller.included)
    {
        budget::spend(frame.nesting / 16)?;
        if frame.callers().filter(|caller| caller.included == Some(name)).count() > budget::INCLUDES {
            let (name, limit) = (text::brief(&name.lossy()), budget::INCLUDES - 1);
            return Err(Fault::limit(format!("\"{name}\" includes itself more than the limit of {limit} times")));
        }
    }
    Ok(())
}
