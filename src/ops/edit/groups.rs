//! Adding, changing and removing node groups in a values file.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::Node;

use super::changes::Changes;
use crate::render::profile::Chart;
use crate::render::profile::model::Release;
use crate::values::edit::Editor;

const GROUPS: &str = "nodeGroups";
/// Follows `nodeGroups:` when `add` had to write more than the group. It says what stood there,
/// so that `remove` can put that back.
const WAS: &str = ": # poolctl: was ";
const ABSENT: &str = "absent";

/// The groups of one release, in the document that is being edited.
pub struct Groups<'a> {
    pub editor: &'a mut Editor,
    pub release: &'a Release,
    /// The values that this document is laid over.
    pub beneath: &'a Node,
}

/// A new group has the default group's machine configuration, or the only one there is.
pub fn usual_machine(release: &Release) -> Option<&str> {
    let values = &release.target.values;
    let default = values.get(GROUPS).get(release.default_group.as_deref().unwrap_or_default());
    let configs: Vec<&str> = values.get("machineConfigs").entries().map(|(name, _)| name).collect();
    match (default.get("machineConfig").as_str(), configs.as_slice()) {
        (Some(name), _) | (None, &[name]) => Some(name),
        (None, _) => None,
    }
}

impl Groups<'_> {
    pub fn add(&mut self, name: &str, changes: &Changes) -> Result<()> {
        self.need_cluster()?;
        if self.release.pool(name).is_ok() && !self.release.target.has_fallback_groups {
            let group = self.release.target.values.get(GROUPS).get(name);
            let error = Diagnostic::error(format!("the group {name} exists already"))
                .key(format!("{GROUPS}.{name}"))
                .at(group.span());
            return Err(error.help("change it with `poolctl groups set`").into());
        }
        let usual = Node::from_entries(usual_machine(self.release).map(|name| ("machineConfig", name.into())));
        let changed = changes.applied_to(&usual)?;
        self.open()?;
        let mut group = self.spelled_out(changed);
        group.walk_mut(&mut |node| {
            node.as_map_mut().into_iter().for_each(|map| map.retain(|_, child| !child.is_null()))
        });
        self.editor.set(&[GROUPS, name], group)?;
        Ok(())
    }

    pub fn set(&mut self, name: &str, changes: &Changes) -> Result<()> {
        self.rewrite(name, |group| changes.applied_to(group))
    }

    pub fn set_node(&mut self, name: &str, node: &str, changes: &Changes) -> Result<()> {
        self.rewrite(name, |group| {
            let own = changes.applied_to(group.get("nodes").get(node))?;
            let has_label = own.get("labels").entries().any(|(_, value)| !value.is_null());
            let mut group = group.clone();
            group
                .entry("nodes")
                .set(node, if has_label || !own.get("taints").is_empty() { own } else { Node::default() });
            Ok(group)
        })
    }

    /// Gives the group `name` the values that `change` makes of those it has.
    fn rewrite(&mut self, name: &str, change: impl FnOnce(&Node) -> Result<Node>) -> Result<()> {
        self.release.pool(name)?;
        let target = &self.release.target;
        let path: &[&str] = if target.chart == Chart::Cluster { &[GROUPS, name] } else { &[] };
        let before = path.iter().fold(&target.values, |node, key| node.get(key));
        let after = change(before)?;
        if target.has_fallback_groups && after != *before {
            self.open()?;
        }
        self.write_differences(path, before, &after)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.need_cluster()?;
        self.release.pool(name)?;
        if self.release.target.has_fallback_groups {
            let error = Diagnostic::error(format!(
                "{name} is the chart's default group, and is there while the values name no other"
            ));
            return Err(error.help("add another group first, or scale it to --min 0 --max 0").into());
        }
        let target = &self.release.target;
        let is_application = target.given.resource.as_ref().is_some_and(|resource| resource.is_application);
        if is_application && target.profile.defaults.cluster.get(GROUPS).has(name) {
            let message = format!("under {}, a Kubernetes resource always has the group {name}", target.profile.name);
            let help = "Cozystack's API does not keep the null that would remove it: use it as one of your groups";
            return Err(Diagnostic::error(message).help(help).into());
        }
        self.unset(&[GROUPS, name])?;
        self.close()
    }

    fn need_cluster(&self) -> Result<()> {
        if self.release.target.chart == Chart::Pool {
            let error = Diagnostic::error("these are one pool's values, so no group can be added or removed");
            return Err(error.help("`set` and `scale` work here").into());
        }
        Ok(())
    }

    /// `group` with the keys that the chart's schema requires, so that Helm takes the file too.
    fn spelled_out(&self, group: Node) -> Node {
        let profile = self.release.target.profile;
        let mut whole = if profile.follows_chart() { profile.defaults.group.clone() } else { Node::map() };
        crate::values::overlay(&mut whole, group);
        whole
    }

    fn write_differences(&mut self, path: &[&str], before: &Node, after: &Node) -> Result<()> {
        for (key, node) in after.entries().filter(|(key, node)| before.get(key) != *node) {
            let path = [path, &[key]].concat();
            let stays = node.entries().any(|(_, child)| !child.is_null());
            match node.as_map() {
                Some(_) if stays => self.write_differences(&path, before.get(key), node)?,
                Some(_) => self.unset(&path)?,
                None if node.is_null() => self.unset(&path)?,
                None => self.editor.set(&path, node.clone())?,
            }
        }
        Ok(())
    }

    /// Removes a key, or writes null where another layer or a `<<` would bring it back.
    fn unset(&mut self, path: &[&str]) -> Result<()> {
        let is_in = |values: &Node| !path.iter().fold(values, |node, key| node.get(key)).is_null();
        if !is_in(self.beneath) && !is_in(&self.release.target.profile.defaults.cluster) {
            let mut attempt = self.editor.clone();
            if attempt.remove(path).is_ok() && attempt.get(path).is_none() {
                *self.editor = attempt;
                return self.keep_emptied_maps(&path[..path.len() - 1]);
            }
        }
        self.editor.set(path, Node::default())
    }

    /// A map that loses its last key reads as null, which would delete what the layers beneath have there.
    fn keep_emptied_maps(&mut self, parent: &[&str]) -> Result<()> {
        let is_ours_to_close = self.editor.rest_of_line(&[GROUPS]).is_none_or(|rest| rest.starts_with(WAS));
        if !is_ours_to_close && self.editor.get(&[GROUPS]).is_some_and(Node::is_null) {
            self.editor.set(&[GROUPS], Node::map())?;
        }
        if parent.len() > 1 && self.editor.get(parent).is_some_and(Node::is_null) {
            self.editor.set(parent, Node::map())?;
        }
        Ok(())
    }

    /// The groups that exist only while the values name none.
    fn fallback(&self) -> Node {
        let groups = self.release.target.profile.defaults.fallback_groups.entries();
        Node::from_entries(groups.map(|(name, group)| (name, self.spelled_out(group.clone()))))
    }

    /// Makes sure that the document has a `nodeGroups` map to add to. The chart's default group
    /// would vanish with the first one named, so it is written out.
    fn open(&mut self) -> Result<()> {
        let was = match self.editor.get(&[GROUPS]) {
            None => Some(ABSENT.to_owned()),
            Some(groups) if groups.is_empty() => {
                self.editor.rest_of_line(&[GROUPS]).map(|rest| format!("{GROUPS}{rest}"))
            }
            Some(_) => None,
        };
        if was.is_some() {
            self.editor.set(&[GROUPS], Node::default())?;
        }
        if self.release.target.has_fallback_groups {
            for (name, group) in self.fallback().entries() {
                self.editor.set(&[GROUPS, name], group.clone())?;
            }
        }
        let is_json = self.editor.text().trim_start().starts_with('{');
        if let Some(was) = was
            && !is_json
        {
            self.editor.rewrite_line(&[GROUPS], &format!("{WAS}{was}"));
        }
        Ok(())
    }

    /// Undoes `open` once nothing else is left.
    fn close(&mut self) -> Result<()> {
        let was = self.editor.rest_of_line(&[GROUPS]).and_then(|rest| rest.strip_prefix(WAS)).map(str::to_owned);
        let left = self.editor.get(&[GROUPS]).cloned().unwrap_or_default();
        let implied = self.beneath.get(GROUPS).is_empty() && left == self.fallback();
        let Some(was) = was else { return Ok(()) };
        if !left.is_empty() && !implied {
            return Ok(());
        }
        let Some(rest) = was.strip_prefix(GROUPS) else { return self.editor.remove(&[GROUPS]) };
        left.entries().try_for_each(|(name, _)| self.editor.remove(&[GROUPS, name]))?;
        self.editor.rewrite_line(&[GROUPS], rest);
        Ok(())
    }
}
