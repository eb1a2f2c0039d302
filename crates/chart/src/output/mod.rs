//! From what the templates printed to the documents of a release, in the order that Helm gives them.

mod head;
mod print;
mod split;

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::install_order::install_rank;
use poolctl_base::key::ObjectKey;
pub use print::Selection;
pub use split::ends_in_kept_space;

use super::{Calls, HelmVersion, Printed};

const HOOK_EVENTS: &str =
    "pre-install post-install pre-delete post-delete pre-upgrade post-upgrade pre-rollback post-rollback";

/// What one render gave.
#[derive(Clone)]
pub struct Output {
    pub documents: Vec<Document>,
    pub calls: Calls,
}

impl Output {
    /// The objects that the release owns: no hooks, nothing from `crds/`, and no document that is only comments.
    pub fn resources(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.role == Role::Resource && !document.key.kind.is_empty())
    }

    pub fn prints_like(&self, other: &Self) -> bool {
        self.documents.iter().map(Document::text).eq(other.documents.iter().map(Document::text))
    }
}

/// One document of a template's output. It may hold nothing but comments.
#[derive(Clone)]
pub struct Document {
    pub printed: Arc<Printed>,
    /// Its place in the template's output.
    pub range: std::ops::Range<usize>,
    /// An object that names no namespace has the release's here.
    pub key: ObjectKey,
    pub role: Role,
}

/// What a document is to its release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A file under `crds/`, which is no template.
    Definition,
    /// An object that the release owns.
    Resource,
    Hook,
    /// A hook of `helm test`.
    Test,
}

impl Document {
    /// What its `# Source:` line says.
    pub fn path(&self) -> &str {
        &self.printed.path
    }

    pub fn text(&self) -> &str {
        &self.printed.text[self.range.clone()]
    }

    pub fn is_hook(&self) -> bool {
        matches!(self.role, Role::Hook | Role::Test)
    }
}

/// The documents in one template's output.
pub fn documents(printed: Printed, namespace: &str) -> Result<Vec<Document>> {
    let printed = Arc::new(printed);
    let mut documents = Vec::new();
    for range in split::documents(&printed.text, printed.helm) {
        let mut head =
            head::read(&printed.text[range.clone()]).map_err(|flaw| invalid(&printed, range.start, &flaw))?;
        if head.key.namespace.is_empty() {
            head.key.namespace = namespace.to_owned();
        }
        let role = match &head.hook {
            Some(events) => hook_role(events),
            None => Some(Role::Resource),
        };
        if let Some(role) = role {
            documents.push(Document { printed: printed.clone(), range, key: head.key, role });
        }
    }
    Ok(documents)
}

/// Puts resources before hooks, and each in the order of installation.
pub fn sort(documents: &mut [Document]) {
    documents.sort_by_cached_key(|document| {
        let kind = &document.key.kind;
        let is_unknown = document.printed.helm == HelmVersion::V3_19 && kind.ends_with("WebhookConfiguration");
        let rank = if is_unknown { usize::MAX } else { install_rank(kind) };
        (document.is_hook(), rank, kind.clone(), document.path().to_owned())
    });
}

/// Helm drops a hook that names an event which it doesn't know.
fn hook_role(events: &str) -> Option<Role> {
    let mut role = Role::Hook;
    for event in events.split(',').map(|event| event.trim().to_lowercase()) {
        if event == "test" || event == "test-success" {
            role = Role::Test;
        } else if !HOOK_EVENTS.split(' ').any(|known| known == event) {
            return None;
        }
    }
    Some(role)
}

/// The output is not quoted, as it can hold secrets.
fn invalid(printed: &Printed, start: usize, flaw: &head::Flaw) -> Diagnostic {
    let at = (start + flaw.at).min(printed.text.trim_end().len().saturating_sub(1));
    let line = 1 + printed.text.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count();
    Diagnostic::error(format!("{} does not render valid YAML: {}", printed.path, flaw.problem))
        .at(printed.writer_of(at))
        .help(format!("the fault is at or before line {line} of that template's output"))
}
