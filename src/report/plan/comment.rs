//! A plan as Markdown, for a comment on a pull request.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use poolctl_base::text;
use poolctl_planner::Action;

use super::reasons::reasons;
use super::{View, totals};
use crate::ops::plan::PlanRow;
use crate::report::markdown;

/// GitHub takes 65,536 characters in a comment. This leaves room for what a job puts around the plan.
const MOST_BYTES: usize = 60_000;
/// The share of that for one action of one row, so that no row crowds out the others.
const MOST_IN_A_CELL: usize = 4_000;
const MOST_IN_THE_FOOTER: usize = 8_000;
const MOST_IN_A_LINE: usize = 1_000;

impl View<'_> {
    /// The worst news comes first, and the mildest is left out where it doesn't all fit.
    pub fn markdown(&self) -> String {
        let changed = self.plan.rows.iter().filter(|pool| pool.action() != Action::None).count();
        let mut out =
            format!("### poolctl plan: {changed} of {} to change\n", text::count(self.plan.rows.len(), "pool"));
        let mut rows = self.titled_rows();
        rows.sort_by_key(|(_, pool)| Reverse(pool.action()));
        if !rows.is_empty() {
            out += "\n| Pool | Action | Why |\n|---|---|---|\n";
        }
        let footer = self.footer();
        let mut left_out: BTreeMap<Reverse<Action>, usize> = BTreeMap::new();
        for (title, pool) in rows {
            if left_out.is_empty() {
                let lines = self.table_lines(&title, pool);
                if out.len() + lines.len() + footer.len() <= MOST_BYTES {
                    out += &lines;
                    continue;
                }
            }
            *left_out.entry(Reverse(pool.action())).or_default() += 1;
        }
        if !left_out.is_empty() {
            let counts = left_out.iter().map(|(Reverse(action), count)| format!("{count} {}", action.word()));
            out += &format!("\n**More rows do not fit here:** {}. `-o text` shows all.\n", text::join(counts, ", "));
        }
        out + &footer
    }

    fn table_lines(&self, mut title: &str, pool: &PlanRow) -> String {
        let mut out = String::new();
        for (action, lines) in reasons(pool, self.verbose) {
            let stress = if action >= Action::Blocked { "**" } else { "" };
            let why = fitting(&lines, MOST_IN_A_CELL).join("<br>");
            out += &format!("| {} | {stress}{}{stress} | {why} |\n", markdown(title), action.word());
            title = "";
        }
        out
    }

    fn footer(&self) -> String {
        let totals = [totals::lines(&self.plan.totals), super::coverage::lines(self.plan, self.verbose)].concat();
        let totals = fitting(&totals, MOST_IN_THE_FOOTER).into_iter().map(|line| format!("- {line}\n"));
        let warnings = fitting(&self.warning_lines(), MOST_IN_THE_FOOTER)
            .into_iter()
            .map(|line| format!("- **warning:** {line}\n"));
        let footer: String = totals.chain(warnings).collect();
        if footer.is_empty() { footer } else { format!("\n{footer}") }
    }
}

/// As many of `lines` as fit in about `room` bytes once they are escaped, and then a count of the rest.
fn fitting(lines: &[String], mut room: usize) -> Vec<String> {
    let mut shown = Vec::new();
    for line in lines {
        if room == 0 {
            shown.push(format!("and {} more", lines.len() - shown.len()));
            break;
        }
        let start: String = line.chars().take(MOST_IN_A_LINE).collect();
        let escaped = markdown(&start) + if start.len() < line.len() { "…" } else { "" };
        room = room.saturating_sub(escaped.len());
        shown.push(escaped);
    }
    shown
}
