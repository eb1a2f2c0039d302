//! Takes out of a row the secrets that are known by their fields, names and looks. They then show only that they changed.

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{Node, go};
use poolctl_planner::secrets::Secrets;

use super::{Cause, PlanRow};

pub fn conceal(row: &mut PlanRow) {
    let mut is_hidden = Vec::with_capacity(row.found.changes.len());
    for change in &mut row.found.changes {
        let secrets = Secrets::of(change.object.group_kind());
        let hid = [&mut change.from, &mut change.to].map(|value| secrets.hide(&change.field, value));
        if hid.contains(&true) {
            // If one of two values looks like a secret, the other is one too.
            [&mut change.from, &mut change.to].into_iter().filter(|value| !value.is_collection()).for_each(hide_whole);
        }
        is_hidden.push(hid.contains(&true));
    }
    let shown: Vec<String> =
        row.found.changes.iter().filter(|change| !change.is_name).map(|change| go::print(&change.to)).collect();
    let feeds_secret = |cause: &Cause| !cause.is_renderer && cause.changes.iter().any(|&position| is_hidden[position]);
    // A value that goes into a secret field is a secret, unless the plan shows it in another field anyway.
    let is_public = |cause: &Cause| {
        let text = go::print(&cause.to);
        text.len() > 3
            && cause.changes.iter().any(|&position| !is_hidden[position])
            && shown.iter().any(|field| field.contains(&text))
    };
    let secret_keys: Vec<String> = row
        .causes
        .iter()
        .filter(|cause| {
            feeds_secret(cause) && !row.causes.iter().any(|other| other.key == cause.key && is_public(other))
        })
        .map(|cause| cause.key.clone())
        .collect();
    for cause in &mut row.causes {
        let hid = [&mut cause.from, &mut cause.to].map(|value| Secrets::of_values().hide(&cause.path, value));
        if secret_keys.contains(&cause.key) || (hid.contains(&true) && !cause.to.is_collection()) {
            hide_whole(&mut cause.from);
            hide_whole(&mut cause.to);
        }
    }
}

fn hide_whole(value: &mut Node) {
    if !value.is_null() {
        *value = HIDDEN.into();
    }
}
