//! Changes to the values of one group.

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::settings::Label;

/// The changes to one group, in the keys of its values.
pub struct Changes {
    /// A map of keys to their new values; null removes the key.
    pub fields: Node,
    pub labels: Vec<Label>,
    pub add_taints: Vec<Taint>,
    pub remove_taints: Vec<TaintMatch>,
    pub add_roles: Vec<String>,
    pub remove_roles: Vec<String>,
}

/// A taint as the user wrote it. It is validated with the rest of the values.
#[derive(Clone, Debug, PartialEq)]
pub struct Taint {
    pub key: String,
    /// Empty for a taint without a value.
    pub value: String,
    pub effect: String,
}

/// The taints of one key: with any effect, or with one.
#[derive(Clone, Debug)]
pub struct TaintMatch {
    pub key: String,
    pub effect: Option<String>,
}

impl Taint {
    fn to_node(&self) -> Node {
        let mut node = Node::map();
        node.set("key", self.key.as_str());
        if !self.value.is_empty() {
            node.set("value", self.value.as_str());
        }
        node.set("effect", self.effect.as_str());
        node
    }
}

impl TaintMatch {
    fn matches(&self, taint: &Node) -> bool {
        let has_effect = |effect: &String| taint.get("effect").text() == effect;
        taint.get("key").text() == self.key && self.effect.as_ref().is_none_or(has_effect)
    }
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
            && self.labels.is_empty()
            && self.add_taints.is_empty()
            && self.remove_taints.is_empty()
            && self.add_roles.is_empty()
            && self.remove_roles.is_empty()
    }

    /// `group` with these changes made.
    pub fn applied_to(&self, group: &Node) -> Result<Node> {
        let mut group = group.clone();
        group.make_map();
        for (key, value) in self.fields.entries() {
            group.set(key, value.clone());
        }
        for Label { key, value } in &self.labels {
            if value.is_none() && group.get("labels").get(key).is_null() {
                return Err(absent("label", key));
            }
            group.entry("labels").set(key, value.as_deref().map(Node::from).unwrap_or_default());
        }
        let taints = self.taints(group.get("taints").items().to_vec())?;
        set_list(&mut group, "taints", taints);
        let roles = self.roles(group.get("roles").items().to_vec())?;
        set_list(&mut group, "roles", roles);
        Ok(group)
    }

    fn taints(&self, mut taints: Vec<Node>) -> Result<Vec<Node>> {
        for unwanted in &self.remove_taints {
            if !taints.iter().any(|taint| unwanted.matches(taint)) {
                return Err(absent("taint", &unwanted.key));
            }
            taints.retain(|taint| !unwanted.matches(taint));
        }
        for new in &self.add_taints {
            let same = TaintMatch { key: new.key.clone(), effect: Some(new.effect.clone()) };
            match taints.iter_mut().find(|taint| same.matches(taint)) {
                Some(taint) => *taint = new.to_node(),
                None => taints.push(new.to_node()),
            }
        }
        Ok(taints)
    }

    fn roles(&self, mut roles: Vec<Node>) -> Result<Vec<Node>> {
        for role in &self.remove_roles {
            if !roles.iter().any(|known| known.text() == role) {
                return Err(absent("role", role));
            }
            roles.retain(|known| known.text() != role);
        }
        for role in &self.add_roles {
            if !roles.iter().any(|known| known.text() == role) {
                roles.push(role.as_str().into());
            }
        }
        Ok(roles)
    }
}

/// A list that loses its last item goes, and one that stays the same is not touched.
fn set_list(group: &mut Node, key: &str, list: Vec<Node>) {
    if list != group.get(key).items() {
        group.set(key, if list.is_empty() { Node::default() } else { list.into() });
    }
}

fn absent(what: &str, name: &str) -> Error {
    let error = Diagnostic::error(format!("the group has no {what} \"{}\"", text::brief(name)));
    error.help("`poolctl groups list` shows what it has").into()
}
