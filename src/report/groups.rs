//! The report of `groups list`.

use poolctl_base::text;
use poolctl_planner::k8s::quantity;

use super::{row, table};
use crate::ops::groups::{Amounts, Group, Listing, Totals};

const HEADING: [&str; 10] =
    ["GROUP", "NODES", "MACHINE", "CPUS", "MEMORY", "DISK", "GPUS", "ROLES", "LABELS", "TAINTS"];

pub fn text(listing: &Listing) -> String {
    let groups = &listing.groups;
    let mut heading = HEADING.to_vec();
    if groups.iter().any(|group| group.live.is_some()) {
        heading.extend(["READY", "NODE NAMES"]);
    }
    let has_several_clusters = groups.iter().any(|group| group.cluster != groups[0].cluster);
    let has_namesakes = super::has_namesakes(groups.iter().map(|group| (&group.namespace, &group.cluster)));
    let mut rows = vec![row(heading)];
    for group in groups {
        let mut title = group.name.clone();
        if has_several_clusters || has_namesakes {
            title = format!("{}/{title}", group.cluster);
        }
        if has_namesakes {
            title = format!("{}/{title}", group.namespace);
        }
        if group.default {
            title.push_str(" (default)");
        }
        let cells = group_cells(title, group).into_iter();
        rows.push(row(cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell })));
    }
    rows.push(row(total_cells(&listing.totals)));
    table(&rows)
}

fn group_cells(title: String, group: &Group) -> Vec<String> {
    let nodes = range(group.min_replicas.to_string(), group.max_replicas.to_string());
    let mut cells = vec![title, nodes, text::brief(&group.machine)];
    cells.extend(size_cells(group.size));
    cells.push(group.roles.join(","));
    cells.push(text::join(group.labels.iter().map(|(key, value)| format!("{key}={value}")), ","));
    cells.push(text::join(group.taints.iter().map(ToString::to_string), ","));
    if let Some(live) = &group.live {
        cells.push(format!("{}/{}", live.ready, live.replicas));
        cells.push(text::join(live.nodes.iter().map(|node| text::brief(node)), ","));
    }
    cells
}

fn total_cells(totals: &Totals) -> Vec<String> {
    let [nodes, sizes @ ..] = ranges(totals);
    ["total".to_owned(), nodes, String::new()].into_iter().chain(sizes).collect()
}

/// The nodes, CPUs, memory, disk and GPUs between the bounds. What is not known is empty.
pub fn ranges(Totals { min, max }: &Totals) -> [String; 5] {
    let (low, high) = (size_cells(min.size), size_cells(max.size));
    let [cpus, memory, disk, gpus] = std::array::from_fn(|index| range(low[index].clone(), high[index].clone()));
    [range(min.nodes.to_string(), max.nodes.to_string()), cpus, memory, disk, gpus]
}

fn size_cells(size: Amounts) -> [String; 4] {
    let bytes = |amount: Option<u64>| amount.map(|amount| quantity::bytes_text(amount as f64)).unwrap_or_default();
    let number = |amount: Option<u64>| amount.map(|amount| amount.to_string()).unwrap_or_default();
    [number(size.cpus), bytes(size.memory_bytes), bytes(size.disk_bytes), number(size.gpus)]
}

fn range(low: String, high: String) -> String {
    if low == high { low } else { format!("{low}-{high}") }
}

pub fn json(listing: &Listing) -> String {
    super::json(listing)
}
