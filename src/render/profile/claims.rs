//! No object may be rendered twice: by two releases, or by one.

use std::collections::{HashMap, HashSet};

use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::text;
use poolctl_planner::k8s::{ObjectKey, Rendered};

use crate::render::profile::model::ProfileRelease;

/// The objects that one release renders.
#[derive(Clone)]
pub struct Claim {
    /// `<namespace>/<release>`.
    pub release: String,
    identities: Vec<ObjectKey>,
}

impl Claim {
    pub fn of_keys(release: String, identities: Vec<ObjectKey>) -> Self {
        Self { release, identities }
    }

    pub fn new(release: &ProfileRelease, objects: &[Rendered]) -> Self {
        let identities = objects.iter().map(|object| object.key.clone()).collect();
        Self { release: format!("{}/{}", release.namespace(), release.name()), identities }
    }
}

pub fn check_claims<'a>(claims: impl IntoIterator<Item = &'a Claim>) -> Result<()> {
    let mut releases = HashSet::new();
    let mut owners: HashMap<&ObjectKey, &str> = HashMap::new();
    let mut errors = Vec::new();
    for Claim { release, identities } in claims {
        if !releases.insert(release) {
            errors.push(
                Diagnostic::error(format!("the release {release} is there twice")).help("give each its own name"),
            );
            continue;
        }
        let clashes: Vec<(&str, &ObjectKey)> =
            identities.iter().filter_map(|identity| Some((owners.insert(identity, release)?, identity))).collect();
        let Some((owner, _)) = clashes.first() else { continue };
        let titles = text::join(
            clashes.iter().take(4).map(|(_, identity)| format!("{}/{}", identity.kind, identity.name)),
            ", ",
        );
        if owner == release {
            // Jobs with long names are told apart by six hex digits alone.
            errors.push(Diagnostic::error(format!("{titles} is rendered twice")).help("rename one of the groups"));
        } else {
            let error = Diagnostic::error(format!("the releases {owner} and {release} both render {titles}"));
            let help =
                "a pool belongs to one release; and cluster a with pool b-c is named like cluster a-b with pool c";
            errors.push(error.help(help));
        }
    }
    diagnostic::none(errors)
}
