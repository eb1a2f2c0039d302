//! A plan's totals, as lines for people.

use poolctl_base::text;
use poolctl_planner::k8s::quantity;

use crate::ops::plan::{Quota, Totals};

/// None of them if no machine is touched.
pub fn lines(totals: &Totals) -> Vec<String> {
    let (machines, peak) = (totals.machines, totals.peak);
    if machines == Default::default() {
        return Vec::new();
    }
    let replaced = if machines.replaced == 0 { "0".to_owned() } else { format!("up to {}", machines.replaced) };
    let mut lines =
        vec![format!("machines: {replaced} replaced, {} removed, {} added", machines.removed, machines.added)];
    let amounts = [
        (peak.vms, text::count(peak.vms as usize, "VM")),
        (peak.cpus, text::count(peak.cpus as usize, "CPU")),
        (peak.memory_bytes, format!("{} memory", quantity::bytes_text(peak.memory_bytes as f64))),
        (peak.disk_bytes, format!("{} disk", quantity::bytes_text(peak.disk_bytes as f64))),
        (peak.gpus, text::count(peak.gpus as usize, "GPU")),
    ];
    if peak.vms > 0 {
        let known = text::join(amounts.iter().filter(|(amount, _)| *amount > 0).map(|(_, words)| words), ", ");
        let doubt = if peak.partial { "; some machines' size is not known" } else { "" };
        lines.push(format!("most extra at once: {known}{doubt}"));
    }
    lines
}

/// What to say of a quota that the peak doesn't fit.
pub fn shortfall(quota: &Quota) -> String {
    let is_bytes = quota.resource.ends_with("memory") || quota.resource.ends_with("storage");
    let amount = |amount: u64| if is_bytes { quantity::bytes_text(amount as f64) } else { amount.to_string() };
    format!(
        "the ResourceQuota {} leaves {} of {}, and the peak needs {}: new machines will wait for room",
        text::brief(&quota.name),
        amount(quota.free),
        text::brief(&quota.resource),
        amount(quota.needed)
    )
}
