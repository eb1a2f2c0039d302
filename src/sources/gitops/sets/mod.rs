//! ApplicationSets and ResourceSets, which make other resources. One that can't be expanded is unread.

mod application_set;
mod generators;
mod reach;
mod resource_set;

use std::collections::BTreeSet;
use std::path::PathBuf;

use application_set::Expansion;
use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_base::yaml::{Node, go};

use super::follow::Way;
use super::kinds::RESOURCE_SET;
use super::step::{Step, list_as_unrelated};
use super::{Variables, support};
use crate::values::Unresolved;

impl Step<'_> {
    pub fn set(&mut self) -> Result<()> {
        let (set, reader) = (self.document, self.reader);
        let made = match set.kind() {
            RESOURCE_SET => resource_set::objects(set),
            _ => Expansion { set, reader, support: self.support }.applications(),
        };
        let of_spec = support::fingerprint(set.spec());
        let made = match made {
            Ok(made) => made,
            Err(error) => {
                let unread = self.unread_set(&of_spec, &reader.files_named_in(set.spec())?, &error.to_string())?;
                self.give_up(unread);
                return Ok(());
            }
        };
        if made.is_empty() {
            // Its generator may read a repository that only looks like this one.
            let unread = self.unread_set(&of_spec, &BTreeSet::new(), "it makes nothing of this repository")?;
            self.unresolved.push(unread.presumed().quiet());
        } else if has_clusters_generator(set.spec().get("generators")) {
            // Clusters are often registered by other means, and what no known one reads may be for those.
            let mut others = reader.files_named_in(set.spec())?;
            for resource in &made {
                others = &others - &reader.files_named_in(resource)?;
            }
            let unread = self.unread_set("", &others, "it may be for clusters whose Secrets are not in the input")?;
            self.unresolved.push(unread.presumed().quiet());
        }
        self.apply(None, Way::Made(made), Variables::literal(), "");
        Ok(())
    }

    /// What a set makes, as far as that rests on `settings` and on `files`.
    fn unread_set(&self, settings: &str, files: &BTreeSet<PathBuf>, why: &str) -> Result<Unresolved> {
        let name = self.document.node.at("metadata.name");
        let what = format!("what the {} {} makes", self.document.kind().kind, text::brief(name.text()));
        let file =
            name.span().map(|span| self.reader.disk.path_named(&span.source.name).to_owned()).unwrap_or_default();
        let help = format!("{why}: save the resources that it makes, and plan those; {}", list_as_unrelated(&file));
        Ok(Unresolved::new(what, settings.to_owned() + &self.reader.disk.digest(files)?).at(name).help(help))
    }
}

fn has_clusters_generator(generators: &Node) -> bool {
    let is_one =
        |(kind, settings): (&str, &Node)| kind == "clusters" || has_clusters_generator(settings.get("generators"));
    generators.items().iter().flat_map(Node::entries).any(is_one)
}

/// Locates each value of `made` at the one of `parameters` that is the same or is put into it, or else at the `template` that it came from.
fn locate(made: &mut Node, parameters: &Node, template: &Node) {
    let written = application_set::flat(parameters);
    // The lines of a longer text are located from its start, which must then be the template's.
    let is_one_tag = template.text().matches("{{").count() == 1 && !template.text().contains('\n');
    let mut parts = written.entries().filter(|(key, value)| {
        is_one_tag && template.text().contains(key) && !value.text().is_empty() && made.text().contains(value.text())
    });
    let only_part = parts.next().filter(|_| parts.next().is_none()).and_then(|(_, value)| value.origin.as_ref());
    made.walk_mut(&mut |node| {
        let is_same = |value: &&Node| !node.is_collection() && value.text() == go::print(node);
        let same = written.entries().map(|(_, value)| value).filter(is_same).find_map(|value| value.origin.clone());
        node.origin = same.or_else(|| only_part.cloned()).or_else(|| template.origin.clone());
    });
}
