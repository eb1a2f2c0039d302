//! The marks that say how a cluster stands. It can have several.

use poolctl_planner::status::Phase;
use serde::Serialize;

use super::Visit;
use crate::ops::overview::Cluster;

/// One thing to know about a cluster, from the most worrying to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Invalid,
    Failed,
    Stuck,
    /// Its management cluster does not answer.
    Silent,
    Paused,
    Rolling,
    Scaling,
    Unapplied,
    Ready,
    Stateless,
}

impl Mark {
    pub fn all_of(cluster: &Cluster, visit: &Visit<'_>) -> Vec<Self> {
        let connection = visit.reading.connections.get(&cluster.context);
        let mut marks: Vec<Self> = cluster.running().map(|pool| Self::of_phase(pool.phase)).collect();
        if marks.iter().any(|mark| *mark != Self::Ready) {
            marks.retain(|mark| *mark != Self::Ready);
        }
        let others = [
            (Self::Invalid, cluster.error.is_some()),
            (Self::Silent, visit.app.setup.input.state.live && connection.is_some_and(|one| one.is_lost())),
            (Self::Unapplied, cluster.is_pending()),
            (Self::Stateless, connection.is_none()),
        ];
        marks.extend(others.into_iter().filter(|(_, applies)| *applies).map(|(mark, _)| mark));
        marks.sort();
        marks.dedup();
        marks
    }

    pub fn of_phase(phase: Phase) -> Self {
        match phase {
            Phase::Ready => Self::Ready,
            Phase::Scaling => Self::Scaling,
            Phase::Rolling => Self::Rolling,
            Phase::Stuck => Self::Stuck,
            Phase::Paused => Self::Paused,
            Phase::Failed => Self::Failed,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Invalid => "invalid file",
            Self::Failed => "failed",
            Self::Stuck => "stuck",
            Self::Silent => "no answer",
            Self::Paused => "paused",
            Self::Rolling => "rolling",
            Self::Scaling => "scaling",
            Self::Unapplied => "not applied",
            Self::Ready => "ready",
            Self::Stateless => "no state",
        }
    }

    pub fn is_trouble(self) -> bool {
        self <= Self::Silent
    }
}

/// A mark as a template shows it.
#[derive(Serialize)]
pub struct Badge {
    class: Mark,
    words: &'static str,
}

impl From<Mark> for Badge {
    fn from(mark: Mark) -> Self {
        Self { class: mark, words: mark.words() }
    }
}
