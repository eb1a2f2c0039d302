//! What Cozystack does to a cluster's values when the platform is upgraded.
//!
//! One chart merges `md0` into every cluster, and a later one doesn't. So that the group isn't deleted,
//! the upgrade writes it into each `Kubernetes` resource that has other groups and lacks it.

use std::collections::HashMap;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};

use super::{RenderedBy, Rendering};
use crate::render::profile::model::Target;
use crate::values;

/// Migrates each release that the old side has under an earlier profile.
pub fn migrate_all(old: &[Rendering], new: &mut [Rendering], warnings: &mut Warnings) {
    let earlier: HashMap<_, _> = old.iter().filter_map(|one| Some((&one.declared.release.id, one.target()?))).collect();
    super::each(new, warnings, |rendering, warnings| {
        if let (Some(old), RenderedBy::Waiting(new)) = (earlier.get(&rendering.declared.release.id), &mut rendering.by)
        {
            migrate(old, new, warnings)?;
        }
        Ok(())
    });
}

/// Makes `new` what it will be after the platform's migration from `old`, the same release before.
fn migrate(old: &Target, new: &mut Target, warnings: &mut Warnings) -> Result<()> {
    let pins = new.profile.chart.as_ref().is_some_and(|chart| chart.pins_merged_groups);
    if !pins || new.has_fallback_groups {
        return Ok(());
    }
    let (written_before, written_now) = (old.given.values.get("nodeGroups"), new.given.values.get("nodeGroups"));
    // A group that the old values wrote and the new ones don't is one that the user takes out.
    let merged = old.profile.defaults.cluster.get("nodeGroups").entries();
    let lost: Vec<_> = merged.filter(|(name, _)| !written_before.has(name) && !written_now.has(name)).collect();
    if lost.is_empty() || written_now.is_empty() {
        return Ok(());
    }

    let is_migrated = new.given.resource.as_ref().is_some_and(|resource| resource.is_application);
    let mut values = new.given.values.clone();
    for (name, group) in lost {
        let (profile, span) = (new.profile.name, written_now.key_span());
        let warning = if is_migrated {
            Diagnostic::warning(format!(
                "the upgrade to {profile} writes {name} into this resource, so the plan keeps that group"
            ))
            .help(format!("write {name} here too, or replacing the resource with this file will delete it"))
        } else {
            Diagnostic::warning(format!(
                "{profile} no longer merges {name} in; the upgrade keeps it only for a Kubernetes resource"
            ))
            .help(format!("write {name} into these values to keep it, or plan the resource itself"))
        };
        warnings.push(warning.key("nodeGroups").at(span));
        let mut pinned = group.clone();
        values::fill_defaults(&mut pinned, &new.profile.defaults.group);
        values.entry("nodeGroups").set(name, pinned);
    }
    if is_migrated {
        *new = new.with(values, new.profile.name, warnings)?;
    }
    Ok(())
}
