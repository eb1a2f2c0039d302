//! Changes to the values of one group.

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::settings::{Label, Settings};

/// The changes to one group, in the keys of its values.
pub struct Changes {
    /// Keys within the group, such as `resources.cpu`, with their new values; null removes the key.
    pub fields: Vec<(String, Node)>,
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
#[derive(Clone, Debug, PartialEq)]
pub struct TaintMatch {
    pub key: String,
    pub effect: Option<String>,
}

impl Taint {
    fn of(node: &Node) -> Self {
        let [key, value, effect] = ["key", "value", "effect"].map(|part| node.get(part).text().to_owned());
        Self { key, value, effect }
    }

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
    fn matches(&self, taint: &Taint) -> bool {
        taint.key == self.key && self.effect.as_ref().is_none_or(|effect| *effect == taint.effect)
    }
}

impl Settings {
    /// The taints that these settings make of `taints`, in the order that the values get them in.
    pub fn taints_after(&self, taints: &[Taint]) -> Vec<Taint> {
        changed_taints(taints, &self.add_taints, &self.remove_taints)
    }
}

/// A taint that is new in one part only takes the place of the one that it was.
fn changed_taints(taints: &[Taint], added: &[Taint], removed: &[TaintMatch]) -> Vec<Taint> {
    let is_removed = |taint: &Taint| removed.iter().any(|unwanted| unwanted.matches(taint));
    let mut places: Vec<(Taint, bool)> = taints.iter().map(|taint| (taint.clone(), !is_removed(taint))).collect();
    for new in added {
        let same = places.iter().position(|(old, _)| old.key == new.key && old.effect == new.effect);
        let is_alike = |old: &Taint| old.key == new.key || (old.value == new.value && old.effect == new.effect);
        match same.or_else(|| places.iter().position(|(old, stays)| !stays && is_alike(old))) {
            Some(place) => places[place] = (new.clone(), true),
            None => places.push((new.clone(), true)),
        }
    }
    places.into_iter().filter(|(_, stays)| *stays).map(|(taint, _)| taint).collect()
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
        for (key, value) in &self.fields {
            *group.entry_at(key) = value.clone();
        }
        for Label { key, value } in &self.labels {
            if value.is_none() && group.get("labels").get(key).is_null() {
                return Err(absent("label", key));
            }
            group.entry("labels").set(key, value.as_deref().map(Node::from).unwrap_or_default());
        }
        let taints = self.taints(group.get("taints").items())?;
        set_list(&mut group, "taints", taints);
        let roles = self.roles(group.get("roles").items().to_vec())?;
        set_list(&mut group, "roles", roles);
        Ok(group)
    }

    fn taints(&self, written: &[Node]) -> Result<Vec<Node>> {
        let taints: Vec<Taint> = written.iter().map(Taint::of).collect();
        if let Some(unwanted) = self.remove_taints.iter().find(|one| !taints.iter().any(|taint| one.matches(taint))) {
            return Err(absent("taint", &unwanted.key));
        }
        let node =
            |taint: &Taint| written.iter().find(|node| Taint::of(node) == *taint).cloned().unwrap_or(taint.to_node());
        Ok(changed_taints(&taints, &self.add_taints, &self.remove_taints).iter().map(node).collect())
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
