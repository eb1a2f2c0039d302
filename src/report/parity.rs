//! The report of `parity`.

use poolctl_base::text;

use super::{BAD, GOOD, cause_line, coloured_diff, fenced, markdown, paint};
use crate::ops::parity::{Compared, PoolParity, Status};

fn summary(pools: &[PoolParity]) -> String {
    let objects = text::count(pools.iter().map(|pool| pool.objects.len()).sum(), "object");
    match pools.iter().filter(|pool| !pool.equal).count() {
        0 => format!("parity holds: {}, {objects} compared", text::count(pools.len(), "pool")),
        different => format!("parity fails for {different} of {}", text::count(pools.len(), "pool")),
    }
}

fn consequence(pool: &PoolParity) -> &'static str {
    if pool.replaces_vms { "adopting it would replace every VM (a roll)" } else { "its VMs would stay" }
}

fn faults(pool: &PoolParity) -> impl Iterator<Item = (String, &str)> {
    pool.objects.iter().filter_map(|Compared { kind, name, status, diff }| {
        let state = match status {
            Status::Same => return None,
            Status::Different => "differs",
            Status::MissingInPool => "is missing on the pool's side",
            Status::MissingInCluster => "is missing on the cluster's side",
        };
        Some((format!("{}/{} {state}", text::brief(kind), text::brief(name)), diff.as_str()))
    })
}

/// Each pool with its name, and with its namespace if that is needed to tell it from another.
fn titled(pools: &[PoolParity]) -> impl Iterator<Item = (String, &PoolParity)> {
    let has_namesakes = super::has_namesakes(pools.iter().map(|pool| (&pool.namespace, &pool.name)));
    pools.iter().map(move |pool| {
        let name = text::brief(&pool.name);
        (if has_namesakes { format!("{}/{name}", text::brief(&pool.namespace)) } else { name }, pool)
    })
}

pub fn text(pools: &[PoolParity]) -> String {
    let mut out = String::new();
    for (name, pool) in titled(pools) {
        if pool.equal {
            out += &format!("{}    {name} ({})\n", paint(GOOD, "same"), text::count(pool.objects.len(), "object"));
            continue;
        }
        out += &format!("{} {name}: {}\n", paint(BAD, "differs"), consequence(pool));
        out.extend(pool.values.iter().map(|cause| format!("        {}\n", text::visible(&cause_line(cause)))));
        out.extend(faults(pool).map(|(title, diff)| format!("\n{title}\n{}", coloured_diff(diff))));
        out.push('\n');
    }
    out + &summary(pools) + "\n"
}

pub fn to_markdown(pools: &[PoolParity]) -> String {
    let mut out = format!("### poolctl: {}\n\n| Pool | Result | Why |\n|---|---|---|\n", summary(pools));
    for (name, pool) in titled(pools) {
        let result = if pool.equal { "same".to_owned() } else { format!("**differs**: {}", consequence(pool)) };
        let why = text::join(pool.values.iter().map(|cause| markdown(&cause_line(cause))), "<br>");
        out += &format!("| {} | {result} | {why} |\n", markdown(&name));
    }
    for (title, diff) in pools.iter().flat_map(faults) {
        out += &format!("\n{}\n", markdown(&title));
        if !diff.is_empty() {
            out += &format!("\n{}", fenced("diff", diff));
        }
    }
    out
}

pub fn json(pools: &[PoolParity]) -> String {
    super::json(serde_json::json!({"equal": pools.iter().all(|pool| pool.equal), "pools": pools}))
}
