//! Looking at a cluster again and again.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};

use super::{Status, Subject};

/// A first look at a cluster gets this long even if the time-out is shorter, as there is no report without one.
const FIRST_LOOK: Duration = Duration::from_secs(5);

pub struct Follow {
    /// Stop once all has settled, or a failure shows that it won't.
    pub until_settled: bool,
    pub timeout: Option<Duration>,
    /// The pause between two looks.
    pub interval: Duration,
}

pub enum Event<'a> {
    First {
        status: &'a Status,
        warnings: Warnings,
    },
    Changed {
        before: &'a Status,
        now: &'a Status,
        elapsed: Duration,
    },
    /// The cluster has stopped answering. It is said once, until it is back.
    Lost(&'a Error),
    Back,
}

struct Look {
    status: Result<Status>,
    warnings: Warnings,
}

impl Follow {
    /// Gives the last status that was seen. Only a failure of the first look is an error, and `tell`
    /// ends the following by failing.
    pub fn run(&self, subject: Subject, mut tell: impl FnMut(Event<'_>) -> Result<()>) -> Result<Status> {
        let (subject, start) = (Arc::new(subject), Instant::now());
        let time_left = || self.timeout.map_or(Duration::MAX, |timeout| timeout.saturating_sub(start.elapsed()));
        let first =
            look(&subject, if subject.request.input.state.live { time_left().max(FIRST_LOOK) } else { Duration::MAX });
        let first = first.ok_or_else(|| Diagnostic::error("the cluster did not answer in time"))?;
        let mut last = first.status?;
        tell(Event::First { status: &last, warnings: first.warnings })?;

        let mut is_lost = false;
        while !(self.until_settled && (last.has_settled() || last.has_failed_for_good())) {
            std::thread::sleep(self.interval.min(time_left()));
            if time_left().is_zero() {
                break;
            }
            let Some(Look { status, .. }) = look(&subject, time_left()) else { break };
            let was_lost = std::mem::replace(&mut is_lost, status.is_err());
            match status {
                Err(_) if was_lost => {}
                Err(error) => tell(Event::Lost(&error))?,
                Ok(now) => {
                    if was_lost {
                        tell(Event::Back)?;
                    }
                    if !now.stands_as(&last) {
                        tell(Event::Changed { before: &last, now: &now, elapsed: start.elapsed() })?;
                    }
                    last = now;
                }
            }
        }
        Ok(last)
    }
}

/// Looks on a thread of its own, so that a kubectl that hangs cannot outlast the time-out.
fn look(subject: &Arc<Subject>, limit: Duration) -> Option<Look> {
    let (subject, (sender, receiver)) = (subject.clone(), mpsc::channel());
    std::thread::spawn(move || {
        let mut warnings = Vec::new();
        let status = subject.look(&mut warnings);
        let _ = sender.send(Look { status, warnings });
    });
    receiver.recv_timeout(limit).ok()
}
