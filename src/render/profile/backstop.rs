//! Ends the program when a `--templates` override gets past its fuel.
//!
//! A list can hold one value many times at almost no cost. minijinja turns such a list into text, or compares it, in one
//! step that no code can interrupt. So that step is caught from outside: by the memory that it asks for, or by its time.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use poolctl_base::limits;

use super::bounds;

thread_local! {
    /// Whether this thread is rendering an override.
    static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `render`, and ends the program if it takes too long or asks for too much memory at once.
pub fn watch<T>(render: impl FnOnce() -> T) -> T {
    let (_running, finished) = mpsc::channel::<()>();
    thread::spawn(move || {
        if finished.recv_timeout(Duration::from_secs(limits::TEMPLATE_SECONDS)) == Err(RecvTimeoutError::Timeout) {
            stop();
        }
    });
    IS_WATCHED.set(true);
    let rendered = render();
    IS_WATCHED.set(false);
    rendered
}

/// Nothing is printed or written before every render has ended, so there is nothing to undo.
#[cold]
fn stop() -> ! {
    let _ = writeln!(std::io::stderr(), "error: a template from --templates failed: {}", bounds::exceeded());
    std::process::exit(2)
}

/// The system's allocator, which stops an override that asks for more than its text could need.
struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

#[inline]
fn check(bytes: usize) {
    // A growing string may have room for twice its length.
    if bytes as u64 > 2 * bounds::MOST_BYTES && IS_WATCHED.get() {
        stop();
    }
}

// SAFETY: every call goes to the system's allocator as it came, and `check` never unwinds.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        check(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        check(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        check(size);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}
