//! Runs text, actions and blocks.

use super::render::{Caller, Frame, NO_VALUE, Ran, Render, Stretch};
use super::tree::{Arm, Place, Statement};
use super::{Value, budget, format};

/// How a run of nodes ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Done,
    Break,
    Continue,
}

impl Render<'_> {
    pub(super) fn nodes(&mut self, frame: &Frame, nodes: &[Statement], dot: &Value) -> Ran<Flow> {
        for node in nodes {
            let flow = self.node(frame, node, dot)?;
            if flow != Flow::Done {
                return Ok(flow);
            }
        }
        Ok(Flow::Done)
    }

    #[inline]
    fn node(&mut self, frame: &Frame, node: &Statement, dot: &Value) -> Ran<Flow> {
        let start = self.out.len();
        match node {
            Statement::Text(place) => {
                self.out.extend_from_slice(&frame.text.source.text.as_bytes()[place.range()]);
                self.wrote(frame, *place, start)?;
            }
            Statement::Action(pipeline) => {
                let value = self.pipeline(frame, pipeline, dot)?;
                if pipeline.targets.is_empty() {
                    match &value {
                        Value::Str(text) => self.out.extend_from_slice(text),
                        Value::Missing => self.out.extend_from_slice(NO_VALUE),
                        _ => self.out.extend(frame.check(pipeline.place, format::action(&value))?),
                    }
                    self.wrote(frame, pipeline.place, start)?;
                }
            }
            Statement::Choice { sets_dot, arms, otherwise } => {
                for arm in arms {
                    let value = self.pipeline(frame, &arm.head, dot)?;
                    if value.is_true() {
                        return self.nodes(frame, &arm.body, if *sets_dot { &value } else { dot });
                    }
                }
                return self.nodes(frame, otherwise, dot);
            }
            Statement::Range(arm, otherwise) => {
                // Go lets a break in the else branch end this range, though only an outer one makes it legal.
                if self.range(frame, arm, dot)? == 0 && self.nodes(frame, otherwise, dot)? == Flow::Continue {
                    return Ok(Flow::Continue);
                }
            }
            Statement::Template { name, argument, place } => {
                let argument = match argument {
                    Some(pipeline) => self.pipeline(frame, pipeline, dot)?,
                    None => Value::Missing,
                };
                self.call_template(name, argument, Caller { frame, place: *place, included: None })?;
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Done)
    }

    /// Accounts for the output from `start` on.
    #[inline]
    fn wrote(&mut self, frame: &Frame, place: Place, start: usize) -> Ran<()> {
        let length = self.out.len() - start;
        if let Some(trace) = &mut self.trace
            && !frame.is_captured
            && length > 0
        {
            frame.check(place, budget::items(trace.len()))?;
            trace.push(Stretch { start, span: frame.text.span(place) });
        }
        frame.check(place, budget::output(self.written + self.out.len()))?;
        frame.check(place, budget::spend(1 + length / budget::BYTES_PER_STEP))
    }

    /// Runs the body for each item, and returns how many items there are.
    fn range(&mut self, frame: &Frame, arm: &Arm, dot: &Value) -> Ran<usize> {
        let place = arm.head.place;
        let over = self.pipeline(frame, &arm.head, dot)?;
        // The body may change the map, and the loop goes on over what it held at the start.
        let over = match over {
            Value::Map(map) => {
                frame.check(place, budget::spend(map.len() / 4))?;
                super::Map::sorted(map.of, map.entries().to_vec()).into()
            }
            other => other,
        };
        let count = match (&over, over.as_integer()) {
            (Value::Missing, _) => 0,
            (Value::List(_) | Value::Map(_) | Value::Bytes(_), _) => over.length().unwrap_or_default(),
            (_, Some(_)) if arm.head.targets.len() > 1 => {
                return Err(frame.error(place, "a range over a number takes only one variable"));
            }
            (_, Some(count)) => usize::try_from(count).unwrap_or_default(),
            _ => {
                return Err(
                    frame.error(place, format!("range can't iterate over a value of type {}", over.type_name()))
                );
            }
        };
        for index in 0..count {
            frame.check(place, budget::spend(2))?;
            let (key, item) = entry(&over, index);
            match arm.head.targets[..] {
                [only] => self.assign(frame, place, only, item.clone())?,
                [first, second] => {
                    self.assign(frame, place, first, key)?;
                    self.assign(frame, place, second, item.clone())?;
                }
                _ => {}
            }
            if self.nodes(frame, &arm.body, &item)? == Flow::Break {
                break;
            }
        }
        Ok(count)
    }
}

/// The key and the item of one turn of a range.
fn entry(over: &Value, index: usize) -> (Value, Value) {
    let number = index as i64;
    let item = match over {
        Value::Map(map) => {
            let (key, item) = map.entries()[index].clone();
            return (key.into(), item);
        }
        Value::List(list) => list.get(index).unwrap_or_default(),
        Value::Bytes(bytes) => Value::Byte(bytes[index]),
        Value::Int64(_) => Value::Int64(number),
        Value::Byte(_) => Value::Byte(index as u8),
        Value::Uint64(_) => Value::Uint64(index as u64),
        Value::Named(_, of) => Value::Named(number, of),
        _ => Value::Int(number),
    };
    (Value::Int(number), item)
}
