//! The warnings about what a change leaves alone. A repository has them at every run, so each kind takes one line.

use std::collections::BTreeSet;

use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::text;

use super::Rendering;

/// From this many on, warnings of one kind share a line.
const MANY: usize = 3;

/// `each` warning; or, of many, one that says `summary` of their number.
pub fn condensed(each: Vec<Diagnostic>, is_verbose: bool, summary: impl Fn(usize) -> String) -> Vec<Diagnostic> {
    if is_verbose || each.len() < MANY {
        return each;
    }
    vec![Diagnostic::warning(summary(each.len())).help("--verbose lists them")]
}

/// Both sides get the same chart for a range, while the deployer takes a newer one without any commit.
pub fn of_ranges(side: &[Rendering]) -> Option<Diagnostic> {
    let range = |one: &Rendering| {
        let range = one.chart()?.release.given.resource.as_ref()?.files.as_ref()?.range.as_ref()?;
        one.has_machines().then(|| text::brief(&format!("{} {range}", one.declared.chart_name)))
    };
    let ranges = Vec::from_iter(side.iter().filter_map(range).collect::<BTreeSet<_>>());
    ranges.first()?;
    let warning = Diagnostic::warning(format!("a chart's version is a range: {}", ranges.join(", ")));
    Some(warning.help("a new version can replace machines without any commit; name an exact one"))
}
