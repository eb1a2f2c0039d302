//! The report of `status`.

use std::time::Duration;

use anstyle::Style;
use poolctl_base::text;
use poolctl_planner::status::{Counts, MachineStatus, Phase, Stage, Weight};
use serde::Serialize;

use super::{BAD, DOUBTFUL, GOOD, PLAIN, paint, problems, row, table};
use crate::ops::status::{Row, Status};

/// The problems shown for one owner in text. A provider that is down gives one for each machine.
const MOST_PROBLEMS: usize = 5;

fn style(phase: Phase) -> Style {
    match phase {
        Phase::Ready => GOOD,
        Phase::Scaling | Phase::Rolling | Phase::Paused => DOUBTFUL,
        Phase::Stuck | Phase::Failed => BAD,
    }
}

/// `45s`, `12m`, `3h` or `9d`.
pub fn age(age: Duration) -> String {
    match age.as_secs() {
        seconds @ 0..120 => format!("{seconds}s"),
        seconds @ 120..7200 => format!("{}m", seconds / 60),
        seconds @ 7200..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

fn up_to_date(counts: &Counts) -> String {
    counts.up_to_date.map_or("?".to_owned(), |count| count.to_string())
}

/// Each row with its name, and with its context and namespace where the rows have several.
fn titled(status: &Status) -> Vec<(String, &Row)> {
    let rows = &status.rows;
    let has_contexts = rows.iter().any(|row| row.context != rows[0].context);
    let has_namespaces = rows.iter().any(|row| row.pool.id.namespace != rows[0].pool.id.namespace);
    let title = |row: &Row| {
        let mut parts = Vec::new();
        if has_contexts {
            parts.extend(row.context.as_deref());
        }
        if has_namespaces {
            parts.push(&row.pool.id.namespace);
        }
        parts.push(&row.pool.id.name);
        text::join(parts.into_iter().map(text::brief), "/")
    };
    rows.iter().map(|row| (title(row), row)).collect()
}

pub fn text(status: &Status) -> String {
    let rows = titled(status);
    let mut cells = vec![row(["POOL", "PHASE", "DESIRED", "CURRENT", "READY", "UP-TO-DATE", "VERSION"])];
    for (title, Row { pool, .. }) in &rows {
        let counts = &pool.counts;
        let mut line = vec![(PLAIN, title.clone()), (style(pool.phase), pool.phase.word().to_owned())];
        line.extend(row([counts.desired, counts.current, counts.ready].map(|count| count.to_string())));
        line.extend(row([up_to_date(counts), text::brief(&pool.version)]));
        cells.push(line);
    }
    let mut out = table(&cells);
    for (title, row) in rows.iter().filter(|(_, row)| !row.pool.problems.is_empty()) {
        out += &format!("\n{}\n{}", paint(Style::new().bold(), title), problem_lines(row));
    }
    out
}

fn problem_lines(row: &Row) -> String {
    let all = &row.pool.problems;
    let mut out = String::new();
    for problem in all.iter().take(MOST_PROBLEMS) {
        let words = problems::words(problem, row.context.as_deref());
        let style = if problem.weight >= Weight::Stuck { BAD } else { PLAIN };
        out += &format!("  {}\n    next: {}\n", paint(style, &words.message), text::visible(&words.next));
    }
    if all.len() > MOST_PROBLEMS {
        out += &format!("  and {} more; -o json shows all\n", all.len() - MOST_PROBLEMS);
    }
    out
}

/// A line for each owner that stands otherwise than `before`, with the problems that are new.
pub fn progress(before: &Status, now: &Status, elapsed: Duration) -> String {
    let clock = format!("{:>3}:{:02}", elapsed.as_secs() / 60, elapsed.as_secs() % 60);
    let (earlier, later) = (before.by_identity(), now.by_identity());
    let mut out = String::new();
    for (title, row) in titled(now) {
        if earlier.get(&row.identity()).is_some_and(|earlier| earlier.stands_as(row)) {
            continue;
        }
        let (phase, counts) = (row.pool.phase, &row.pool.counts);
        out += &format!(
            "{clock}  {title}  {}  {} of {} up to date, {} ready, {} in all\n",
            paint(style(phase), phase.word()),
            up_to_date(counts),
            counts.desired,
            counts.ready,
            counts.current,
        );
        if earlier.get(&row.identity()).is_none_or(|earlier| !earlier.has_problems_of(row)) {
            out.extend(problem_lines(row).lines().map(|line| format!("      {line}\n")));
        }
    }
    for (title, _) in titled(before).iter().filter(|(_, row)| !later.contains_key(&row.identity())) {
        out += &format!("{clock}  {title}  is gone\n");
    }
    out
}

/// Why a wait ends without success.
pub fn unsettled(status: &Status) -> String {
    let open: Vec<String> =
        titled(status).into_iter().filter(|(_, row)| !row.pool.has_settled()).map(|(title, _)| title).collect();
    if open.is_empty() {
        return "there is no machine owner to wait for".to_owned();
    }
    let more = if open.len() > MOST_PROBLEMS { ", …" } else { "" };
    format!("not settled: {}{more}", text::join(open.iter().take(MOST_PROBLEMS), ", "))
}

pub fn json(status: &Status) -> String {
    super::json(Report::of(status))
}

/// The report on one line, for a stream of them.
pub fn json_line(status: &Status) -> String {
    let whole: serde_json::Value = serde_json::from_str(&json(status)).expect("it was just written");
    format!("{whole}\n")
}

#[derive(Serialize)]
struct Report<'a> {
    settled: bool,
    pools: Vec<Pool<'a>>,
}

#[derive(Serialize)]
struct Pool<'a> {
    name: &'a str,
    namespace: &'a str,
    kind: &'a str,
    cluster: &'a str,
    context: Option<&'a str>,
    version: &'a str,
    phase: Phase,
    settled: bool,
    #[serde(flatten)]
    counts: Counts,
    problems: Vec<problems::Words>,
    machines: Vec<Machine<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Machine<'a> {
    name: &'a str,
    node: Option<&'a str>,
    version: &'a str,
    stage: Stage,
    up_to_date: bool,
    age_seconds: Option<u64>,
}

impl<'a> Report<'a> {
    fn of(status: &'a Status) -> Self {
        Self { settled: status.has_settled(), pools: status.rows.iter().map(Pool::of).collect() }
    }
}

impl<'a> Pool<'a> {
    fn of(Row { context, pool }: &'a Row) -> Self {
        let machine = |machine: &'a MachineStatus| Machine {
            name: &machine.name,
            node: machine.node.as_deref(),
            version: &machine.version,
            stage: machine.stage,
            up_to_date: machine.is_up_to_date,
            age_seconds: machine.age.map(|age| age.as_secs()),
        };
        Self {
            name: &pool.id.name,
            namespace: &pool.id.namespace,
            kind: &pool.id.kind,
            cluster: &pool.cluster,
            context: context.as_deref(),
            version: &pool.version,
            phase: pool.phase,
            settled: pool.has_settled(),
            counts: pool.counts,
            problems: pool.problems.iter().map(|problem| problems::words(problem, context.as_deref())).collect(),
            machines: pool.machines.iter().map(machine).collect(),
        }
    }
}
