//! The report of `plan`.

mod comment;
mod coverage;
mod json;
mod notes;
mod outline;
pub mod outlook;
mod reasons;
mod totals;

use anstyle::Style;
use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::{limits, text};
use poolctl_planner::Action;
use reasons::reasons;

use super::{BAD, DOUBTFUL, GOOD, PLAIN, paint, row, table};
use crate::ops::approvals::Review;
use crate::ops::plan::{Plan, PlanRow, Titles};

/// A plan, and how much of it to show.
pub struct View<'a> {
    pub plan: &'a Plan,
    /// The run's warnings. Markdown and JSON have them too, as those are read without standard error.
    pub warnings: &'a [Diagnostic],
    pub verbose: bool,
    pub changed_only: bool,
}

fn style(action: Action) -> Style {
    match action {
        Action::None => PLAIN,
        Action::Update | Action::Create => GOOD,
        Action::Stale => DOUBTFUL,
        Action::Blocked | Action::Shrink | Action::Unknown | Action::Roll | Action::Delete => BAD,
    }
}

/// What a plan says of one row, a line each, for the file that approves it.
pub fn remarks(row: &PlanRow) -> Vec<String> {
    let mut row = row.clone();
    row.review = Review::Missing;
    let labelled = |(action, lines): (Action, Vec<String>)| {
        lines.into_iter().map(move |line| format!("{}: {line}", action.word()))
    };
    reasons(&row, false).into_iter().flat_map(labelled).collect()
}

impl<'a> View<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self { plan, warnings: &[], verbose: false, changed_only: false }
    }

    fn rows(&self) -> impl Iterator<Item = &'a PlanRow> {
        self.plan.rows.iter().filter(|pool| !self.changed_only || pool.action() != Action::None)
    }

    /// The rows with their names, and their namespaces when there are several.
    fn titled_rows(&self) -> Vec<(String, &'a PlanRow)> {
        let titles = Titles::of(self.plan);
        let title = |pool: &PlanRow| {
            let mut title = titles.title(pool);
            // A name alone would pass for a worker pool's.
            if !pool.id.kind.starts_with("Machine") && !pool.id.kind.ends_with("ControlPlane") {
                title = format!("{title} ({})", text::brief(&pool.id.kind));
            }
            title
        };
        self.rows().map(|pool| (title(pool), pool)).collect()
    }

    fn shortfalls(&self) -> impl Iterator<Item = String> {
        self.plan.totals.quotas.iter().filter(|quota| !quota.fits).map(totals::shortfall)
    }

    fn warning_lines(&self) -> Vec<String> {
        let mut lines: indexmap::IndexSet<String> = self.shortfalls().collect();
        for warning in self.warnings {
            let key = warning.key.as_deref().map_or_else(String::new, |key| format!("{}: ", text::brief(key)));
            let place = warning.span.as_ref().map_or_else(String::new, |span| format!("  ({span})"));
            lines.insert(format!("{key}{}{place}", warning.message));
        }
        lines.into_iter().take(limits::MESSAGES).collect()
    }

    pub fn text(&self) -> String {
        let mut rows = vec![row(["POOL", "ACTION", "WHY"])];
        for (mut title, pool) in self.titled_rows() {
            for (action, lines) in reasons(pool, self.verbose) {
                let mut lines = lines.into_iter();
                let first = lines.next().unwrap_or_default();
                rows.push(vec![
                    (PLAIN, std::mem::take(&mut title)),
                    (style(action), action.word().to_owned()),
                    (PLAIN, first),
                ]);
                rows.extend(lines.map(|line| row([String::new(), String::new(), line])));
            }
        }
        if rows.len() == 1 {
            let summary = format!("nothing changes in {}", text::count(self.plan.rows.len(), "pool"));
            return text::join([summary].into_iter().chain(coverage::lines(self.plan, self.verbose)), "\n") + "\n";
        }
        let mut footer = totals::lines(&self.plan.totals);
        footer.extend(coverage::lines(self.plan, self.verbose));
        footer.extend(self.shortfalls().map(|line| paint(DOUBTFUL, &line)));
        if footer.is_empty() { table(&rows) } else { format!("{}\n{}\n", table(&rows), footer.join("\n")) }
    }
}
