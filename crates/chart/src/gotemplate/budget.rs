//! The limits on a render, and the count of its work and memory.
//!
//! The counts belong to the thread, so that any function can add to them and a value can take itself off
//! them when it is dropped. A render never leaves its thread.

use std::cell::Cell;

use super::Fault;

/// Steps in one render of a chart. A step is about one action, one call or one value visited.
/// The fuzzer gets fewer, so that it does not spend its time in endless loops.
pub const STEPS: usize = if cfg!(fuzzing) { 300_000 } else { 50_000_000 };
/// Bytes of text that count as one step when they are read or written.
pub const BYTES_PER_STEP: usize = 32;
/// The steps that a `lookup` counts as. The host may have to ask a server.
pub const LOOKUP_STEPS: usize = 2_000;
/// Bytes that the values of one render may hold at once.
pub const MEMORY_BYTES: usize = 256 << 20;
/// Bytes in one string.
pub const TEXT_BYTES: usize = 32 << 20;
/// Bytes in the output of one render.
pub const OUTPUT_BYTES: usize = 128 << 20;
/// Items in a list that a function makes.
pub const ITEMS: usize = 2_000_000;
/// Blocks and parentheses inside each other in one template.
pub const NESTING: usize = 100;
/// Blocks, parentheses and calls of templates inside each other, over a whole chain of includes.
pub const CALL_NESTING: usize = 20_000;
/// Times that `include` may enter one template without leaving it, as in Helm.
pub const INCLUDES: usize = 1_001;
/// Levels of lists and maps in a value that is printed, copied, merged or compared.
pub const VALUE_DEPTH: usize = 200;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static MOST_HELD: Cell<isize> = const { Cell::new(isize::MAX) };
    static STEPS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// What is left of the limits of one render.
pub struct Budget {
    steps: usize,
    most_held: isize,
}

impl Budget {
    pub fn new() -> Self {
        Self { steps: STEPS, most_held: HELD.get().saturating_add_unsigned(MEMORY_BYTES) }
    }

    /// Counts all that `work` spends against this budget.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = Self { steps: STEPS_LEFT.replace(self.steps), most_held: MOST_HELD.replace(self.most_held) };
        let result = work();
        self.steps = STEPS_LEFT.replace(outer.steps);
        MOST_HELD.set(outer.most_held);
        result
    }
}

pub fn take(bytes: usize) {
    HELD.set(HELD.get().wrapping_add_unsigned(bytes));
}

pub fn release(bytes: usize) {
    HELD.set(HELD.get().wrapping_sub_unsigned(bytes));
}

/// Counts `steps`, and fails once the render has done too much or holds too much.
#[inline]
pub fn spend(steps: usize) -> Result<(), Fault> {
    match STEPS_LEFT.get().checked_sub(steps) {
        Some(left) if HELD.get() <= MOST_HELD.get() => {
            STEPS_LEFT.set(left);
            Ok(())
        }
        _ => Err(exhausted()),
    }
}

#[cold]
fn exhausted() -> Fault {
    if HELD.get() > MOST_HELD.get() {
        return Fault::limit(format!("the chart's values take more than the limit of {} MiB", MEMORY_BYTES >> 20));
    }
    Fault::limit(format!("the chart takes more than the limit of {STEPS} steps"))
}

/// Counts the visit of a value that lies `depth` levels deep.
#[inline]
pub fn visit(depth: usize) -> Result<(), Fault> {
    if depth > VALUE_DEPTH {
        return Err(Fault::limit(format!(
            "a value contains itself, or is deeper than the limit of {VALUE_DEPTH} levels"
        )));
    }
    spend(1)
}

/// Fails if a text of this length is too long.
#[inline]
pub fn text(bytes: usize) -> Result<(), Fault> {
    if bytes > TEXT_BYTES {
        return Err(Fault::limit(format!("the text is longer than the limit of {} MiB", TEXT_BYTES >> 20)));
    }
    Ok(())
}

/// Fails if a render's output is too long.
pub fn output(bytes: usize) -> Result<(), Fault> {
    if bytes > OUTPUT_BYTES {
        return Err(Fault::limit(format!("the output is longer than the limit of {} MiB", OUTPUT_BYTES >> 20)));
    }
    Ok(())
}

/// Fails if a list of this length is too long.
pub fn items(count: usize) -> Result<(), Fault> {
    if count > ITEMS {
        return Err(Fault::limit(format!("the list is longer than the limit of {ITEMS} items")));
    }
    Ok(())
}
