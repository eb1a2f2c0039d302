//! Work on all cores.

use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread;

use rayon::prelude::*;

/// Maps `items` on all cores, and gives the results in the items' order.
pub fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    // Starting the threads takes a fifth of the time of a small render.
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    items.into_par_iter().map(work).collect()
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
