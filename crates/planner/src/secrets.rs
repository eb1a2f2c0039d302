//! What must not leave poolctl: reports hide it, and state files hold only a digest of it.

use poolctl_base::encoding::from_base64;
use poolctl_base::secrecy::{self, HIDDEN};
use poolctl_base::yaml::{self, FieldPath, Node, Segment};

use super::facts::{self, KindFacts};
use crate::k8s::{GroupKind, Object, SECRET, keys, sealed};

/// Tells the secret fields of one kind of object, or of values.
pub struct Secrets {
    /// Patterns from the root of the tree.
    patterns: Vec<String>,
    /// Those of a kind that has secret fields.
    facts: Option<&'static KindFacts>,
}

impl Secrets {
    /// Values have no kind, so only names and looks tell.
    pub fn of_values() -> Self {
        Self { patterns: Vec::new(), facts: None }
    }

    pub fn of(kind: GroupKind<'_>) -> Self {
        // A ConfigMap is of interest only for the files that a machine gets from it.
        if kind.group.is_empty() {
            return Self { patterns: ["data", "stringData", "binaryData"].map(str::to_owned).into(), facts: None };
        }
        let facts = facts::of(kind).filter(|facts| !facts.secrets.is_empty());
        let known = facts.into_iter().flat_map(|facts| &facts.secrets);
        Self { patterns: known.map(|pattern| format!("{}.{pattern}", facts::body_path(kind.kind))).collect(), facts }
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
        // Text of several lines is the contents of a file.
        if value.text().trim_end().contains('\n') || secrecy::has_secret(value.text()) {
            return true;
        }
        let last = path.last_key().unwrap_or_default();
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

/// `object` as a state file may hold it.
pub fn without_secrets(object: Object) -> Object {
    let mut data = object.data().clone();
    if object.is(SECRET) {
        let digests = entry_keys(&object).into_iter().map(|key| (key, sealed::seal(&entry(&object, key))));
        data.set("data", Node::from_entries(digests));
        data.remove("stringData");
    } else if let Some(file) = facts::config_file(object.group_kind()) {
        file.hide_secrets(data.entry_at("spec.template.spec"));
    } else if !seal_spec(&object, &mut data) && !object.at("metadata.annotations").has(keys::LAST_APPLIED) {
        return object;
    }
    // kubectl keeps a copy of the whole object in an annotation, and other tools do the like.
    let applied = object.annotation(keys::LAST_APPLIED).and_then(|text| yaml::load_text("", text).ok());
    if let Some(annotations) = data.entry("metadata").get_mut("annotations").and_then(Node::as_map_mut) {
        let is_copy = |value: &Node| value.text().trim_start().starts_with('{') || secrecy::has_secret(value.text());
        annotations.retain(|key, value| key != keys::LAST_APPLIED && !is_copy(value));
        // Which fields kubectl applied tells a removed field from a default, so that copy stays, sealed.
        if let Some(mut applied) = applied
            && !object.is(SECRET)
            && facts::config_file(object.group_kind()).is_none()
        {
            seal_spec(&object, &mut applied);
            annotations
                .insert(keys::LAST_APPLIED.to_owned(), serde_json::to_string(&applied).unwrap_or_default().into());
        }
    }
    Object::parsed(data, "")
}

/// Seals the secrets in the spec of `data`, an object like `object`. Says if there was one.
fn seal_spec(object: &Object, data: &mut Node) -> bool {
    let Some(spec) = data.get_mut("spec") else { return false };
    let seal = |path: &FieldPath, value: &Node| {
        let is_public_key =
            path.segments().iter().any(|step| matches!(step.as_key(), Some("sshAuthorizedKeys" | "sshKey")));
        if is_public_key { value.clone() } else { sealed::seal(value) }
    };
    Secrets::of(object.group_kind()).replace(&FieldPath::of("spec"), spec, &seal)
}
