//! Evaluates pipelines: constants, fields, and calls with Go's rules for arguments.

use bstr::ByteSlice;

use super::literal::Number;
use super::render::{Frame, Ran, Render};
use super::tree::{Pipeline, Place, Receiver, Slot, Term, TermKind};
use super::types::{ANY_LIST, ANY_MAP};
use super::{Element, Fault, List, Map, Outcome, Param, Value, budget};
use crate::Query;
use crate::functions::{Body, Function};

/// What a function, method or field is given.
struct Given<'a> {
    terms: &'a [Term],
    /// The result of the command before, which becomes the last argument.
    piped: Option<Value>,
}

impl Given<'_> {
    const NOTHING: Given<'static> = Given { terms: &[], piped: None };

    fn count(&self) -> usize {
        self.terms.len() + usize::from(self.piped.is_some())
    }
}

/// A function or a method, as its caller sees it.
#[derive(Clone, Copy)]
struct Signature {
    name: &'static str,
    params: &'static [Param],
    rest: Option<Param>,
    place: Place,
}

impl Signature {
    fn param(&self, index: usize) -> Param {
        self.params.get(index).copied().or(self.rest).unwrap_or(Param::Any)
    }

    fn check_count(&self, given: usize) -> Result<(), Fault> {
        let wanted = self.params.len();
        if given == wanted || given > wanted && self.rest.is_some() {
            return Ok(());
        }
        let least = if self.rest.is_some() { "at least " } else { "" };
        Err(format!("wrong number of arguments for {}: want {least}{wanted}, got {given}", self.name).into())
    }

    /// Says which function failed, unless the message is the chart's own.
    fn blame(&self, fault: Fault) -> Fault {
        match self.name {
            "fail" | "required" => fault,
            name => Fault { message: format!("{name}: {}", fault.message), ..fault },
        }
    }
}

impl Render<'_> {
    pub(super) fn pipeline(&mut self, frame: &Frame, pipeline: &Pipeline, dot: &Value) -> Ran<Value> {
        frame.check(pipeline.place, budget::spend(pipeline.commands.len()))?;
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(match self.term(frame, &command.head, dot, Given { terms: &command.arguments, piped })? {
                Value::Nil => Value::Missing,
                value => value,
            });
        }
        let value = piped.unwrap_or_default();
        for &slot in &pipeline.targets {
            self.assign(frame, pipeline.place, slot, value.clone())?;
        }
        Ok(value)
    }

    pub(super) fn assign(&mut self, frame: &Frame, place: Place, slot: Slot, value: Value) -> Ran<()> {
        let slot = slot.ok_or_else(|| frame.error(place, "undefined variable; declare it with :="))?;
        self.variables[frame.base + slot as usize] = Some(value);
        Ok(())
    }

    fn variable(&self, frame: &Frame, place: Place, slot: Slot) -> Ran<Value> {
        let value = slot.and_then(|slot| self.variables[frame.base + slot as usize].clone());
        value.ok_or_else(|| frame.error(place, "undefined variable"))
    }

    fn term(&mut self, frame: &Frame, term: &Term, dot: &Value, given: Given) -> Ran<Value> {
        match &term.kind {
            TermKind::Function(function) => self.function(frame, term.place, function, dot, given),
            TermKind::Fields(receiver, names) => {
                let mut value = match receiver {
                    Receiver::Dot => dot.clone(),
                    Receiver::Variable(slot) => self.variable(frame, term.place, *slot)?,
                    Receiver::Term(term) => self.term(frame, term, dot, Given::NOTHING)?,
                };
                let mut names = &frame.text.source.text.as_bytes()[names.range()];
                frame.check(term.place, budget::spend(names.len() / 8))?;
                while let Some(dot_at) = names.iter().position(|&byte| byte == b'.') {
                    value = self.field(frame, term.place, &value, &names[..dot_at], dot, Given::NOTHING)?;
                    names = &names[dot_at + 1..];
                }
                self.field(frame, term.place, &value, names, dot, given)
            }
            _ if given.count() > 0 => Err(frame.error(term.place, "this is not a function, and takes no arguments")),
            TermKind::Pipeline(pipeline) => self.pipeline(frame, pipeline, dot),
            TermKind::Variable(slot) => self.variable(frame, term.place, *slot),
            TermKind::Dot => Ok(dot.clone()),
            TermKind::Nil => Err(frame.error(term.place, "nil is not a command")),
            TermKind::Bool(flag) => Ok(Value::Bool(*flag)),
            TermKind::String(text) => Ok(Value::Str(text.clone())),
            TermKind::Number(number) => frame.check(term.place, constant(*number, Param::Any)),
        }
    }

    fn field(&mut self, frame: &Frame, place: Place, of: &Value, name: &[u8], dot: &Value, given: Given) -> Ran<Value> {
        if let Some(method) = of.method(name) {
            let signature =
                Signature { name: method.name.trim_start_matches('*'), params: method.params, rest: None, place };
            let base = self.push_arguments(frame, signature, dot, given)?;
            let outcome = (method.call)(of, &self.arguments[base..]);
            return self.finish(frame, signature, base, outcome);
        }
        let found = match of {
            Value::Missing => return Ok(Value::Missing),
            Value::Map(map) if self.has_go_defaults => Some(map.get(name).unwrap_or(Value::Missing)),
            Value::Map(map) => Some(map.get(name).unwrap_or_else(|| map.of.zero_element())),
            Value::Struct(found) => {
                found.field(name).filter(|field| field.is_exported()).map(|field| field.value.clone())
            }
            _ => None,
        };
        match found {
            Some(value) if given.count() == 0 => Ok(value),
            Some(_) => Err(frame.error(place, format!("{} is not a method, and takes no arguments", name.as_bstr()))),
            None if of.is_nil() => {
                Err(frame.error(place, format!("nil pointer: the value before .{} is not set", name.as_bstr())))
            }
            None => {
                Err(frame.error(place, format!("can't evaluate field {} in type {}", name.as_bstr(), of.type_name())))
            }
        }
    }

    fn function(&mut self, frame: &Frame, place: Place, function: &Function, dot: &Value, given: Given) -> Ran<Value> {
        let signature = Signature { name: function.name, params: function.params, rest: function.rest, place };
        if let Body::StopsAt(truth) = function.body {
            frame.check(place, signature.check_count(given.count()).and_then(|()| budget::spend(given.count())))?;
            let mut last = Value::Nil;
            for term in given.terms {
                last = self.argument(frame, term, Param::Any, dot)?;
                if last.is_true() == truth {
                    return Ok(last);
                }
            }
            return Ok(given.piped.unwrap_or(last));
        }
        let base = self.push_arguments(frame, signature, dot, given)?;
        if let Body::Slow(_) = function.body {
            frame.check(place, self.host.before_slow_call().map_err(Fault::limit))?;
        }
        let outcome = match (function.body, &self.arguments[base..]) {
            (Body::Pure(call), arguments) => call(arguments),
            (Body::Pattern(call), arguments) => call(&mut self.patterns, arguments),
            (Body::Chance(call) | Body::Slow(call), arguments) => {
                let outcome = call(&mut self.dice, arguments);
                if self.dice.take_thrown() {
                    let site = frame.site(place);
                    frame.check(place, budget::spend(20 + site.callers.len()))?;
                    self.host.chance(function.name, &site);
                }
                outcome
            }
            (Body::Lookup, arguments) => {
                let [api_version, kind, namespace, name] =
                    [0, 1, 2, 3].map(|index| String::from_utf8_lossy(arguments[index].as_bytes()).into_owned());
                let site = frame.site(place);
                frame.check(place, budget::spend(budget::LOOKUP_STEPS + site.callers.len()))?;
                self.host.lookup(&Query { api_version, kind, namespace, name }, &site).map_err(Fault::from)
            }
            (Body::Include, [Value::Str(name), dot]) => Ok(self.include(frame, place, &name.clone(), dot.clone())?),
            (Body::Tpl, [Value::Str(text), dot]) => Ok(self.tpl(frame, place, &text.clone(), dot.clone())?),
            (Body::StopsAt(_) | Body::Include | Body::Tpl, _) => unreachable!("handled above, or checked as arguments"),
        };
        self.finish(frame, signature, base, outcome)
    }

    /// Evaluates the arguments onto the stack, and returns where they start.
    fn push_arguments(&mut self, frame: &Frame, signature: Signature, dot: &Value, given: Given) -> Ran<usize> {
        frame.check(signature.place, signature.check_count(given.count()))?;
        let base = self.arguments.len();
        for (index, term) in given.terms.iter().enumerate() {
            let value = self.argument(frame, term, signature.param(index), dot)?;
            self.arguments.push(value);
        }
        if let Some(piped) = given.piped {
            let value = convert(piped, signature.param(given.terms.len())).map_err(|fault| signature.blame(fault));
            self.arguments.push(frame.check(signature.place, value)?);
        }
        Ok(base)
    }

    fn argument(&mut self, frame: &Frame, term: &Term, param: Param, dot: &Value) -> Ran<Value> {
        let outcome = match term.kind {
            TermKind::Nil => convert(Value::Missing, param),
            TermKind::Number(number) => constant(number, param),
            _ => convert(self.term(frame, term, dot, Given::NOTHING)?, param),
        };
        frame.check(term.place, outcome)
    }

    /// Takes a call's arguments off the stack, and counts the text that it read and what it made.
    fn finish(&mut self, frame: &Frame, signature: Signature, base: usize, outcome: Outcome) -> Ran<Value> {
        let read: usize = self.arguments[base..].iter().map(|value| 8 + value.as_bytes().len()).sum();
        self.arguments.truncate(base);
        let counted = outcome.and_then(|value| {
            let made = value.as_bytes().len();
            budget::text(made)?;
            budget::spend(1 + (read + made) / budget::BYTES_PER_STEP)?;
            Ok(value)
        });
        counted.map_err(|fault| frame.error(signature.place, signature.blame(fault)))
    }
}

/// A constant takes the type of its parameter, if it fits.
fn constant(number: Number, param: Param) -> Outcome {
    let value = match (param, number) {
        (Param::Any, Number::Int(number)) => Some(Value::Int(number)),
        (Param::Any, Number::Float(number)) => Some(Value::Float(number)),
        (Param::Any, Number::Complex(real, imaginary)) => Some(Value::Complex(real, imaginary)),
        (Param::Any, Number::Unsigned(_)) => return Err("the number overflows int".into()),
        (Param::Int, _) => number.as_int().map(Value::Int),
        (Param::Named("time.Duration"), _) => number.as_int().map(Value::Int64),
        (Param::Uint32, _) => number.as_int().filter(|&number| number >= 0).map(|number| Value::Uint64(number as u64)),
        (Param::Float, _) => number.as_float().map(Value::Float),
        _ => None,
    };
    value.ok_or_else(|| format!("wrong type for value; expected {}; got this number", param.name()).into())
}

/// Any other value must have its parameter's type already: Go converts not even an `int64` to an `int`.
#[inline]
fn convert(value: Value, param: Param) -> Outcome {
    match (param, value) {
        (Param::Any, value) => Ok(value.stored()),
        (Param::String, value @ Value::Str(_))
        | (Param::Bool, value @ Value::Bool(_))
        | (Param::Int, value @ Value::Int(_))
        | (Param::Float, value @ Value::Float(_)) => Ok(value),
        (Param::Map, Value::Map(mut map)) if map.of.element == Element::Any => {
            map.of = &ANY_MAP;
            Ok(map.into())
        }
        (Param::Map, Value::Missing) => Ok(Map::nil(&ANY_MAP).into()),
        (Param::List, Value::Missing) => Ok(List::nil(&ANY_LIST).into()),
        (Param::List | Param::Named(_), value) if value.type_name() == param.name() => Ok(value),
        (_, value) => Err(format!("wrong type for value; expected {}; got {}", param.name(), value.type_name()).into()),
    }
}
