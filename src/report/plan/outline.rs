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
    /// Without state, a count of machines is the most that there can be.
    pub fn outline(&self, has_state: bool) -> Outline {
        let mut rows = Vec::new();
        for (title, pool) in self.titled_rows() {
            let steps = reasons(pool, self.verbose).into_iter().map(|(action, lines)| Step { action, lines });
            rows.push(Row { title, steps: steps.collect() });
        }
        let mut totals = totals::lines(&self.plan.totals);
        let removed = self.plan.totals.machines.removed;
        if removed > 0 && !has_state {
            totals[0] = totals[0].replace(&format!(" {removed} removed"), &format!(" up to {removed} removed"));
        }
        totals.extend(self.shortfalls());
        Outline { rows, totals }
    }
}
