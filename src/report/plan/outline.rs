//! A plan in the words of the text report, for a front end that lays them out itself.

use poolctl_planner::Action;
use serde::Serialize;

use super::{View, reasons, totals};

/// A plan as rows of plain words, for the page.
#[derive(Serialize)]
pub struct Outline {
    rows: Vec<Row>,
    totals: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    title: String,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    action: Action,
    lines: Vec<String>,
}

impl View<'_> {
    pub fn outline(&self) -> Outline {
        let mut rows = Vec::new();
        for (title, pool) in self.titled_rows() {
            let steps = reasons(pool, self.verbose).into_iter().map(|(action, lines)| Step { action, lines });
            rows.push(Row { title, steps: steps.collect() });
        }
        Outline { rows, totals: totals::lines(&self.plan.totals).into_iter().chain(self.shortfalls()).collect() }
    }
}
