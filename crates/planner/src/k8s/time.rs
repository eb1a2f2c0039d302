//! Times as Kubernetes writes them.

use std::time::{Duration, SystemTime};

/// Reads `2026-01-31T12:00:00Z`, or the same with an offset such as `+02:00` for the `Z`.
pub fn time(text: &str) -> Option<SystemTime> {
    if text.ends_with('Z') {
        return humantime::parse_rfc3339(text).ok();
    }
    let (local, offset) = text.split_at_checked(text.len().checked_sub("+02:00".len())?)?;
    let local = humantime::parse_rfc3339(&format!("{local}Z")).ok()?;
    let (hours, minutes) = offset.get(1..)?.split_once(':')?;
    let shift = Duration::from_secs(hours.parse::<u64>().ok()? * 3600 + minutes.parse::<u64>().ok()? * 60);
    match offset.chars().next()? {
        '+' => local.checked_sub(shift),
        '-' => local.checked_add(shift),
        _ => None,
    }
}
