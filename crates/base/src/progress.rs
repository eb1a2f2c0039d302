//! Telling a front end how far a long step has come.

use std::fmt;
use std::sync::Arc;

/// What a front end does to show progress. Steps are counted from several threads.
pub trait Meter: Send + Sync {
    fn start(&self, steps: usize);
    fn step(&self);
    fn finish(&self);
}

/// Where progress is reported; by default, nowhere.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Meter>>);

impl Progress {
    pub fn new(meter: impl Meter + 'static) -> Self {
        Self(Some(Arc::new(meter)))
    }

    /// Runs `work`, which calls its argument once for each of `steps`.
    pub fn during<T>(&self, steps: usize, work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
        let Some(meter) = &self.0 else { return work(&|| {}) };
        meter.start(steps);
        let result = work(&|| meter.step());
        meter.finish();
        result
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
