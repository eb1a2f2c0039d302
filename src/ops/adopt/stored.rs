//! What Helm has stored of a release, and so what it would delete.

use std::collections::HashMap;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::{Source, SourceKind};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Object, Objects};

use crate::sources::helm::Record;

/// What Helm has stored of one release.
#[derive(Debug, Default)]
pub struct Stored {
    /// The objects of every revision that Helm might still act on. Empty if it is not installed.
    pub objects: Objects,
    pub installed: bool,
    /// The status of the newest revision, if that is not `deployed`.
    pub unsettled: Option<String>,
    /// The number of the newest revision.
    pub revision: usize,
}

impl Stored {
    /// Reads the Secrets in which Helm keeps a release's revisions.
    pub fn from_secrets(mut secrets: Vec<Object>) -> Result<Self> {
        let revision = |secret: &Object| secret.label("version")?.parse().ok();
        secrets.sort_by_key(revision);
        let status = |secret: &Object| secret.label("status").unwrap_or("unknown").to_owned();
        let Some(newest) = secrets.last().map(status).filter(|status| status != "uninstalled") else {
            return Ok(Self::default());
        };
        // After a failed upgrade, the next one starts from the last revision that was deployed.
        let from = secrets.iter().rposition(|secret| status(secret) == "deployed").unwrap_or(secrets.len() - 1);
        let mut objects = Vec::new();
        for secret in secrets[from..].iter().rev() {
            let source = Source::new(secret.title(), Record::read(secret)?.manifest(), SourceKind::Objects);
            objects.extend(k8s::documents(&source)?);
        }
        Ok(Self {
            objects: Objects::new(objects),
            installed: true,
            revision: secrets.last().and_then(revision).unwrap_or_default(),
            unsettled: Some(newest).filter(|status| status != "deployed"),
        })
    }

    /// Saved state has none of Helm's records, so there a release holds whatever names it as owner.
    pub fn by_annotations(state: &State) -> HashMap<(String, String), Self> {
        let mut owned: HashMap<_, Vec<Object>> = HashMap::new();
        for (object, owner) in state.objects.iter().filter_map(|object| Some((object, object.owner()?))) {
            owned.entry((object.namespace.clone(), owner.to_owned())).or_default().push(object.clone());
        }
        let stored = |objects| Self { objects: Objects::new(objects), installed: true, ..Self::default() };
        owned.into_iter().map(|(release, objects)| (release, stored(objects))).collect()
    }

    pub fn find(&self, object: &Object) -> Option<&Object> {
        self.objects.counterpart(object, "")
    }
}
