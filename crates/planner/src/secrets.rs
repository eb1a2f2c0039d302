//! What must not leave poolctl: reports hide it, and state files hold only a digest of it.

use poolctl_base::encoding::from_base64;
use poolctl_base::secrecy::{self, HIDDEN};
use poolctl_base::yaml::{FieldPath, Node, Segment};

use super::facts::{self, KindFacts};
use crate::k8s::{GroupKind, Object, SECRET, sealed};

/// Tells the secret fields of one kind of object, or of values.
pub struct Secrets {
    /// Patterns from the root of the tree.
    patterns: Vec<String>,
    /// Those of a kind that has secret fields.
    facts: Option<&'static KindFacts>,
    /// Any text of several lines is taken for the contents of a file.
    has_files: bool,
}

impl Secrets {
    /// Values have no kind, so only names and looks tell.
    pub fn of_values() -> Self {
        Self { has_files: true, ..Self::by_names_and_looks() }
    }

    /// For values whose every trace is to be hidden. A text of several lines is as often a piece of a manifest.
    pub fn by_names_and_looks() -> Self {
        Self { patterns: Vec::new(), facts: None, has_files: false }
    }

    pub fn of(kind: GroupKind<'_>) -> Self {
        // A ConfigMap is of interest only for the files that a machine gets from it.
        if kind.group.is_empty() {
            return Self {
                patterns: ["data", "stringData", "binaryData"].map(str::to_owned).into(),
                ..Self::of_values()
            };
        }
        let facts = facts::of(kind).filter(|facts| !facts.secrets.is_empty());
        let known = facts.into_iter().flat_map(|facts| &facts.secrets);
        Self {
            patterns: known.map(|pattern| format!("{}.{pattern}", facts::body_path(kind.kind))).collect(),
            facts,
            has_files: true,
        }
    }

    /// Whether the scalar at `path` is a secret. `label` is the `name` beside it, if it is a `value`.
    fn is_secret(&self, path: &FieldPath, value: &Node, label: &str) -> bool {
        if value.is_null() || value.as_bool().is_some() || value.as_str() == Some("") {
            return false;
        }
        if self.patterns.iter().any(|pattern| path.is_within(pattern)) || sealed::is_sealed(value) {
            return true;
        }
        // A field that the kind doesn't have may be a secret one, misspelled.
        if value.as_str().is_some() && self.facts.is_some_and(|facts| facts.lacks(path)) {
            return true;
        }
        if (self.has_files && value.text().trim_end().contains('\n')) || secrecy::has_secret(value.text()) {
            return true;
        }
        let last = path.last_key().unwrap_or_default();
        if self.facts.and_then(|facts| facts.config_file.as_ref()).is_some_and(|file| file.is_digest(last)) {
            return true;
        }
        // How long a token lasts is no secret, and a digest of it could not be compared across API versions.
        if matches!(last, "ttl" | "ttlSeconds") {
            return false;
        }
        let mut names = path.segments().iter().filter_map(Segment::as_key).chain([label]);
        let is_variable = last == "value" && names.clone().any(|name| matches!(name, "env" | "extraEnvs"));
        let is_in_reference = last == "key"
            && (path.parent_key() == Some("secret") || path.parent_key().is_some_and(|key| key.ends_with("Ref")));
        is_variable || (names.any(secrecy::is_secret_key) && !secrecy::is_pointing_key(last) && !is_in_reference)
    }

    /// The paths of the secrets within `tree`, from `tree`, which stands at `root`.
    pub fn find(&self, root: &FieldPath, tree: &Node) -> Vec<FieldPath> {
        let mut found = Vec::new();
        self.collect(&mut root.clone(), tree, "", &mut found);
        found.iter().map(|path| FieldPath::from(&path.segments()[root.segments().len()..])).collect()
    }

    fn collect(&self, path: &mut FieldPath, tree: &Node, label: &str, found: &mut Vec<FieldPath>) {
        if !tree.is_collection() && self.is_secret(path, tree, label) {
            found.push(path.clone());
        }
        for (step, child) in tree.children() {
            let label = if step.as_key() == Some("value") { tree.get("name").text() } else { label };
            path.push(step);
            self.collect(path, child, label, found);
            path.pop();
        }
    }

    /// Puts `stand_in` of each secret in its place, within `tree`, which stands at `root`. Says if there was one.
    /// `stand_in` gets the secret's path from `tree`.
    pub fn replace(&self, root: &FieldPath, tree: &mut Node, stand_in: &dyn Fn(&FieldPath, &Node) -> Node) -> bool {
        let paths = self.find(root, tree);
        for path in &paths {
            if let Some(secret) = path.entry(tree) {
                *secret = stand_in(path, secret);
            }
        }
        !paths.is_empty()
    }

    /// Hides the secrets in `tree`, which stands at `path`. Says if there was one.
    pub fn hide(&self, path: &FieldPath, tree: &mut Node) -> bool {
        self.replace(path, tree, &|_, _| HIDDEN.into())
    }
}

/// The text under `key` of a Secret or a ConfigMap, or its digest in a state file.
pub fn entry(object: &Object, key: &str) -> Node {
    let written = object.at("stringData").get(key);
    if !written.is_null() {
        return written.clone();
    }
    let stored = if object.at("binaryData").has(key) { object.at("binaryData") } else { object.at("data") }.get(key);
    match from_base64(stored.text()).map(String::from_utf8) {
        Some(Ok(text)) if object.is(SECRET) && !stored.is_null() => text.into(),
        _ => stored.clone(),
    }
}

/// The keys of a Secret or a ConfigMap, in order.
pub fn entry_keys(object: &Object) -> Vec<&str> {
    let entries = ["data", "stringData", "binaryData"].into_iter().flat_map(|section| object.at(section).entries());
    let mut keys: Vec<&str> = entries.map(|(key, _)| key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
