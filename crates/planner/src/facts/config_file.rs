//! A machine's whole configuration, which some bootstrap templates hold as the text of one field.

use poolctl_base::yaml::{self, FieldPath, Node};
use poolctl_base::{secrecy, text};
use serde::Deserialize;

/// The key under which the settings that are not known to be public leave their digest.
const OTHER: &str = "digestOfOtherSettings";

/// How to read a template's configuration file, so that two can be compared and shown without their secrets.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ConfigFile {
    /// The field of the template's body that has the text.
    field: String,
    /// Other fields of the body, of which only a digest is kept.
    patches: Vec<String>,
    /// Settings that only the running cluster knows. The two sides of a plan cannot be compared on these.
    runtime: Vec<String>,
    /// Settings that are known to hold no secret.
    public: Vec<String>,
    /// What to tell the user when it changes under its old name.
    pub when_edited: String,
    /// The same, when a roll starts while another object is replacing the template.
    pub when_raced: String,
    /// The same, when the old side doesn't have it.
    pub when_missing: String,
}

impl ConfigFile {
    /// A template's body without secrets, and with the file parsed.
    pub fn public_settings(&self, mut body: Node) -> Node {
        for key in &self.patches {
            if let Some(patches) = body.get_mut(key).filter(|patches| patches.is_collection()) {
                *patches = digest(patches);
            }
        }
        let Some(file) = body.get_mut(&self.field).filter(|file| !file.is_null()) else { return body };
        // Text that cannot be read as one map goes whole into the digest.
        if let Some(text) = file.as_str()
            && let Ok(config) = yaml::load_text("", text)
            && config.as_map().is_some()
        {
            *file = config;
        }
        *file = self.public_part(std::mem::take(file));
        body
    }

    /// Whether the public settings have a digest under `key`. It is quick to compute, so it is as secret as what it is of.
    pub fn is_digest(&self, key: &str) -> bool {
        key == OTHER || self.patches.iter().any(|patches| patches == key)
    }

    /// Takes every secret out of a template's body. Doing it twice changes nothing more.
    pub fn hide_secrets(&self, body: &mut Node, seal: &dyn Fn(&Node) -> Node) {
        let is_text = body.get(&self.field).as_str().is_some();
        *body = self.public_settings(std::mem::take(body));
        body.walk_mut(&mut |node| {
            for (key, value) in node.as_map_mut().into_iter().flatten() {
                if self.is_digest(key) && !value.is_null() {
                    *value = seal(value);
                }
            }
            // A mirror's address may have a login in it.
            if secrecy::has_secret(node.text()) {
                *node = seal(node);
            }
        });
        if is_text {
            body.set(&self.field, yaml::to_file(body.get(&self.field)));
        }
    }

    /// The file's public settings, with a digest of the others.
    fn public_part(&self, mut rest: Node) -> Node {
        for pattern in &self.runtime {
            let paths: Vec<FieldPath> = rest.select(pattern).into_iter().map(|(path, _)| path).collect();
            paths.iter().for_each(|path| drop(path.take(&mut rest)));
        }
        let mut public = Node::map();
        for path in self.public.iter().map(String::as_str).chain([OTHER]) {
            if let Some(found) = rest.remove_at(path) {
                *public.entry_at(path) = found;
            }
        }
        rest.walk_mut(&mut |node| {
            node.as_map_mut().into_iter().for_each(|map| map.retain(|_, child| !child.is_empty()))
        });
        if !rest.is_empty() {
            public.set(OTHER, digest(&rest));
        }
        public
    }
}

fn digest(node: &Node) -> Node {
    text::digest(&yaml::to_yaml(node)).into()
}
