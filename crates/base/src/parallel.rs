//! Work on all cores.

use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread;

use rayon::prelude::*;

use crate::progress::Progress;

/// Maps `items` on all cores, and gives the results in the items' order.
pub fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    // Starting the threads takes a fifth of the time of a small render.
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    items.into_par_iter().map(work).collect()
}

/// As [`map`], for work that waits for other programs, `at_once` of them at a time. Each item is a step of `progress`.
pub fn map_programs<T: Send, U: Send>(
    items: Vec<T>,
    at_once: usize,
    progress: &Progress,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    progress.during(items.len(), |step| {
        let counted = |item| {
            let result = work(item);
            step();
            result
        };
        match rayon::ThreadPoolBuilder::new().num_threads(at_once.min(items.len())).build() {
            Ok(threads) => threads.install(|| items.into_par_iter().with_max_len(1).map(counted).collect()),
            Err(_) => items.into_iter().map(counted).collect(),
        }
    })
}

/// Maps what `produce` emits, in order. With `is_worth_a_thread`, that goes on beside the producing.
pub fn pipe<T: Send, U: Send, E>(
    is_worth_a_thread: bool,
    produce: impl FnOnce(&mut dyn FnMut(T)) -> Result<(), E>,
    work: impl Fn(T) -> U + Sync,
) -> Result<Vec<U>, E> {
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let consume = || receiver.into_iter().map(&work).collect();
        if is_worth_a_thread && let Ok(consumer) = thread::Builder::new().spawn_scoped(scope, consume) {
            produce(&mut |item| drop(sender.send(item)))?;
            drop(sender);
            return Ok(consumer.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        let mut results = Vec::new();
        produce(&mut |item| results.push(work(item)))?;
        Ok(results)
    })
}
