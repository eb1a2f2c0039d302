//! What becomes of poolctl's extensions in a resource that Cozystack's own chart renders.

use poolctl_planner::k8s::{DEPLOYMENT, TALOS_TEMPLATE};
use poolctl_planner::plan::{Finding, Note, Rows};
use poolctl_planner::{Action, OwnerId};

use crate::render::profile::model::ProfileRelease;

const IGNORED: &str = "Cozystack's own chart renders this resource and ignores poolctl's extensions, so the Talos template stays as it is";

/// Only the extensions get a Talos template changed, so where the stock chart renders the values it stays.
pub fn block_ignored_extensions(release: &ProfileRelease, rows: &mut Rows) {
    if !release.target.extensions || release.target.given.resource.is_none() {
        return;
    }
    let edits_template =
        |change: &Finding| change.object.kind == TALOS_TEMPLATE.kind && change.action != Action::Blocked;
    for pool in &release.pools {
        let (namespace, kind) = (release.namespace().to_owned(), DEPLOYMENT.kind.to_owned());
        if let Some(found) = rows.get_mut(&OwnerId { namespace, name: pool.object.clone(), kind })
            && found.changes.iter().any(edits_template)
        {
            found.add(Action::Blocked, Note::Rule(IGNORED));
        }
    }
}
