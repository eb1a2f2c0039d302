//! Whether a management cluster answers.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use poolctl_base::diagnostic::{Error, Result};

use crate::ops::overview::Seen;

/// A cluster is silent once an answer takes this much longer than twice its last one did.
const PATIENCE: Duration = Duration::from_secs(6);

/// How the reading of one management cluster, or of its saved state, stands.
#[derive(Clone, Default)]
pub struct Connection {
    pub seen: Option<Arc<Seen>>,
    /// Why it cannot be read now. What was last seen of it is still shown.
    pub error: Option<Error>,
    /// When the question was put that it has not answered yet.
    asked_at: Option<Instant>,
    last_answer_took: Duration,
}

impl Connection {
    pub(super) fn ask(&mut self) {
        self.asked_at = Some(Instant::now());
    }

    pub(super) fn take(&mut self, answer: Result<Seen>) {
        let took = self.asked_at.take().map(|time| time.elapsed()).unwrap_or_default();
        match answer {
            Ok(seen) => (self.seen, self.error, self.last_answer_took) = (Some(Arc::new(seen)), None, took),
            Err(error) => self.error = Some(error),
        }
    }

    pub(super) fn has_answered(&self) -> bool {
        self.seen.is_some() || self.error.is_some()
    }

    /// Whether it refuses, or keeps poolctl waiting.
    pub fn is_lost(&self) -> bool {
        let is_silent = self.asked_at.is_some_and(|time| time.elapsed() > PATIENCE + 2 * self.last_answer_took);
        is_silent || self.error.is_some() || self.seen.is_none()
    }

    /// How old that is which was last seen of it.
    pub fn age(&self) -> Option<Duration> {
        Some(SystemTime::now().duration_since(self.seen.as_ref()?.sighting.time).unwrap_or_default())
    }
}
