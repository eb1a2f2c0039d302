//! EKS Anywhere's cluster files among the inputs of `plan` and `groups list`.

use std::path::Path;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_planner::eks_anywhere::{self, GROUP};
use poolctl_planner::k8s::{self, Object, Objects};
use poolctl_planner::plan::{Findings, Note};

use super::causes::Cause;
use super::compare::{self, PoolPlan};
use super::plan::{Old, Request};
use crate::sources::disk::Disk;
use crate::sources::inventory::{Content, Item};

/// The cluster files of both sides of a plan.
pub struct Sides {
    old: Objects,
    new: Objects,
    /// Why the old side says nothing of these clusters, if it doesn't.
    doubt: Option<Note>,
}

/// Takes EKS Anywhere's objects out of `items`.
pub fn take(items: &mut Vec<Item>) -> Vec<Object> {
    let mut taken = Vec::new();
    items.retain(|item| match &item.content {
        Content::Object { object, .. } if object.group == GROUP => {
            taken.push(object.clone());
            false
        }
        _ => true,
    });
    taken
}

fn in_manifest(path: &Path) -> Result<Vec<Object>> {
    let source = Disk::Working.source(path, SourceKind::Objects)?;
    // Most manifests have none, and are parsed once already.
    if !source.text.contains(GROUP) {
        return Ok(Vec::new());
    }
    Ok(k8s::objects(&source)?.into_iter().filter(|object| object.group == GROUP).collect())
}

impl Sides {
    pub fn take(request: &Request, old: &mut Vec<Item>, new: &mut Vec<Item>) -> Result<Self> {
        let new = match &request.to {
            Some(path) => in_manifest(path)?,
            None => take(new),
        };
        let old = match &request.from {
            Old::Manifest(path) if !new.is_empty() => in_manifest(path)?,
            _ => take(old),
        };
        let doubt = match request.from {
            Old::State => Some(Note::Rule(
                "EKS Anywhere rewrites a cluster file as it applies it: plan against the earlier file, with --from-values or --from-ref",
            )),
            Old::Manifest(_) | Old::Values(_) if old.is_empty() && !request.first_install => {
                Some(Note::Rule("the old side has no EKS Anywhere cluster; pass --first-install if this one is new"))
            }
            _ => None,
        };
        Ok(Self { old: Objects::new(old), new: Objects::new(new), doubt })
    }

    pub fn rows(&self) -> Result<Vec<PoolPlan>> {
        let new = eks_anywhere::groups(&self.new)?;
        let verdicts = match &self.doubt {
            Some(why) => eks_anywhere::doubt(&new, why),
            None => eks_anywhere::plan(&eks_anywhere::groups(&self.old)?, &new),
        };
        let mut rows = Vec::new();
        for (id, found) in verdicts {
            let mut row = PoolPlan { id, causes: causes(&found), found, context: None };
            compare::conceal(&mut row);
            rows.push(row);
        }
        Ok(rows)
    }
}

/// The user wrote the changed fields, so each is its own cause.
fn causes(found: &Findings) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (position, change) in found.changes.iter().enumerate() {
        let mut cause = Cause::new(change.action, change.field.clone(), change.from.clone(), change.to.clone());
        cause.key = format!("{} {}", change.object, change.field);
        cause.changes = vec![position];
        causes.push(cause);
    }
    causes
}
