//! Bounds the time and memory that a `--templates` override can take.
//!
//! minijinja charges fuel for each step and for the bytes that a step makes. It charges some results
//! only once they exist, so those that can be far larger than their input are paid for here first.

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value, filters};
use poolctl_base::limits;

/// The bytes of text that minijinja counts as one step.
const BYTES_A_STEP: u64 = 64;
/// The bytes that all of the fuel pays for.
pub const MOST_BYTES: u64 = limits::TEMPLATE_FUEL * BYTES_A_STEP;

pub fn impose(env: &mut Environment<'_>) {
    env.set_fuel(Some(limits::TEMPLATE_FUEL));
    env.set_formatter(|out, state, value| {
        pay_for_contents(state, value)?;
        minijinja::escape_formatter(out, state, value)
    });
    let printing = [("join", Value::from_function(filters::join)), ("string", Value::from_function(filters::string))];
    for (name, filter) in printing {
        env.add_filter(name, move |state: &mut State<'_, '_>, arguments: Rest<ValueOrKwargs>| {
            let arguments: Vec<Value> = arguments.0.into_iter().map(Value::from).collect();
            for argument in &arguments {
                pay_for_contents(state, argument)?;
            }
            filter.call(state, &arguments)
        });
    }
}

/// What to say of a template that has run out of fuel.
pub fn exceeded() -> String {
    let (steps, mebibytes, seconds) = (limits::TEMPLATE_FUEL, MOST_BYTES >> 20, limits::TEMPLATE_SECONDS);
    format!("it passes the limit of {steps} steps, of {mebibytes} MiB of text and lists, or of {seconds} seconds")
}

/// Pays for indenting each line of `text` by `width`.
pub fn pay_for_margins(state: &State<'_, '_>, text: &str, width: u8) -> Result<(), Error> {
    if state.fuel_levels().is_none() {
        return Ok(());
    }
    let lines = text.split('\n').count() as u64;
    state.consume_fuel(lines * u64::from(width) / BYTES_A_STEP)
}

/// Pays for all that a list or map holds. One long string can stand in a list many times at almost no
/// cost, until the list is printed.
fn pay_for_contents(state: &State<'_, '_>, value: &Value) -> Result<(), Error> {
    let is_collection = |value: &Value| matches!(value.kind(), ValueKind::Seq | ValueKind::Map | ValueKind::Iterable);
    if !is_collection(value) {
        return Ok(());
    }
    let mut unpaid = vec![value.clone()];
    while let Some(next) = unpaid.pop() {
        state.consume_fuel(next.as_str().map_or(0, str::len) as u64 / BYTES_A_STEP)?;
        if !is_collection(&next) {
            continue;
        }
        for item in next.try_iter()? {
            state.consume_fuel(1)?;
            if next.kind() == ValueKind::Map {
                unpaid.push(next.get_item(&item)?);
            }
            unpaid.push(item);
        }
    }
    Ok(())
}
