//! The progress bar.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use poolctl_base::progress::{Meter, Progress};

/// A step shorter than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// Progress as a bar on standard error, if that is a terminal.
pub fn bar() -> Progress {
    Progress::new(Bar(ProgressBar::hidden()))
}

struct Bar(ProgressBar);

impl Meter for Bar {
    fn start(&self, steps: usize) {
        self.0.set_draw_target(ProgressDrawTarget::hidden());
        self.0.reset();
        self.0.set_length(steps as u64);
    }

    fn step(&self) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }

    fn finish(&self) {
        self.0.finish_and_clear();
    }
}
