//! All that an input would deploy, with what could not be read of it.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::Pruner;
use poolctl_planner::k8s::Object;

use super::charts::NamedChart;
use crate::render::profile::model::Overrides;
use crate::values::{Given, Resource, Unresolved};

#[derive(Clone, Default)]
pub struct Inventory {
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub id: Id,
    /// The kubeconfig context of the management cluster that it goes to.
    pub context: Option<String>,
    /// The file or folder that holds it, after those that led there.
    pub homes: Vec<PathBuf>,
    /// What deletes its objects when they leave, if that is not Helm.
    pub pruner: Option<Pruner>,
    pub content: Content,
}

/// Either part is empty if nothing names it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone)]
pub enum Content {
    Release(Box<Described>),
    /// An object that is applied as it is.
    Object {
        object: Object,
        unresolved: Vec<Unresolved>,
    },
    /// Something that may make machines, in a way that can't be seen.
    Opaque(Vec<Unresolved>),
    /// Without a name, it stands for whatever the last of its homes holds.
    Failure(Error),
}

/// A release's values, and what its surroundings say about it.
#[derive(Clone)]
pub struct Described {
    pub given: Given,
    pub overrides: Overrides,
    /// It wins over the chart that a resource or `poolctl.chart` names.
    pub chart: Option<NamedChart>,
}

/// Which of several releases the user means.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    pub release: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

impl Described {
    pub fn id(&self) -> Id {
        let (resource, own) = (self.given.resource.as_ref(), self.given.values.get("poolctl"));
        let first = |nodes: [Option<&Node>; 3]| {
            nodes.into_iter().flatten().find_map(Node::as_str).unwrap_or_default().to_owned()
        };
        Id {
            namespace: first([
                Some(&self.overrides.namespace),
                resource.map(|found| &found.namespace),
                Some(own.get("namespace")),
            ]),
            name: first([
                Some(&self.overrides.release),
                resource.map(|found| &found.release),
                Some(own.get("release")),
            ]),
        }
    }
}

impl Item {
    pub fn new(id: Id, homes: Vec<PathBuf>, content: Content) -> Self {
        Self { id, context: None, homes, pruner: None, content }
    }

    pub fn unresolved(&self) -> &[Unresolved] {
        match &self.content {
            Content::Release(described) => {
                described.given.resource.as_ref().map_or(&[], |resource| &resource.unresolved)
            }
            Content::Object { unresolved, .. } | Content::Opaque(unresolved) => unresolved,
            Content::Failure(_) => &[],
        }
    }

    /// Whether it is a release, or may be one. What only leads to others is named `KIND/NAME`.
    pub fn is_release(&self) -> bool {
        match self.content {
            Content::Release(_) => true,
            Content::Opaque(_) | Content::Failure(_) => !self.id.name.is_empty() && !self.id.name.contains('/'),
            Content::Object { .. } => false,
        }
    }
}

impl Selection<'_> {
    /// Whether `item` is known to be what was asked for.
    fn names(&self, item: &Item) -> bool {
        let in_namespace = self.namespace.is_none_or(|namespace| [namespace, ""].contains(&item.id.namespace.as_str()));
        match item.content {
            Content::Object { .. } => in_namespace && self.release.is_none(),
            _ => item.is_release() && in_namespace && self.release.is_none_or(|name| name == item.id.name),
        }
    }
}

impl Inventory {
    pub fn releases(&self) -> impl Iterator<Item = &Id> {
        self.items.iter().filter(|item| item.is_release()).map(|item| &item.id)
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.items.iter().filter_map(|item| match &item.content {
            Content::Release(described) => described.given.resource.as_ref(),
            _ => None,
        })
    }

    /// Keeps what goes to the `chosen` context, as do the items that name none.
    pub fn keep_context(&mut self, chosen: &Option<String>) {
        self.items.retain(|item| item.context.is_none() || item.context == *chosen);
        self.items.iter_mut().for_each(|item| item.context.clone_from(chosen));
    }

    /// Which of `overrides` pick among the items. The others rename or move what there is.
    pub fn selection<'a>(&self, overrides: &'a Overrides) -> Selection<'a> {
        let (release, namespace) = (overrides.release.as_str(), overrides.namespace.as_str());
        if self.items.iter().any(|item| !item.homes.is_empty()) {
            return Selection { release, namespace };
        }
        let mut seen = HashSet::new();
        let mut named = self.releases().filter(|id| release.is_none_or(|name| name == id.name));
        let has_namesakes = named.any(|id| !seen.insert(&id.name));
        Selection {
            release: if self.releases().count() > 1 { release } else { None },
            namespace: if has_namesakes { namespace } else { None },
        }
    }

    /// Keeps what `selection` names, and whatever could not be read and may bear on that.
    pub fn select(&mut self, selection: Selection<'_>) {
        let is_settled = selection.release.is_some()
            && selection.namespace.is_some()
            && self.items.iter().any(|item| selection.names(item));
        self.items.retain(|item| match item.content {
            Content::Opaque(_) if !item.is_release() => true,
            Content::Failure(_) if !item.is_release() => !is_settled,
            _ => selection.names(item),
        });
    }

    /// Gives each release what its surroundings say about it.
    pub fn describe(&mut self, overrides: &Overrides, chart: Option<&NamedChart>) {
        for item in &mut self.items {
            if let Content::Release(described) = &mut item.content {
                described.overrides = overrides.clone();
                described.chart = chart.cloned();
                item.id = described.id();
            }
        }
    }

    /// Without the files that described it, a release did not exist: it was not a default one.
    pub fn drop_undescribed(&mut self) {
        let describes = |given: &Given| {
            given.resource.is_some() || ["nodeGroups", "cluster", "poolctl"].iter().any(|key| given.values.has(key))
        };
        self.items.retain(|item| match &item.content {
            Content::Release(described) => {
                describes(&described.given) || (described.chart.is_some() && !described.given.values.is_empty())
            }
            _ => true,
        });
    }

    /// Fails if `selection` names nothing. `source` is what the user calls this inventory.
    pub fn check_has(&self, selection: Selection<'_>, source: &str) -> Result<()> {
        let may_be_it =
            |item: &Item| selection.names(item) || (!item.is_release() && matches!(item.content, Content::Failure(_)));
        if self.items.iter().any(may_be_it) {
            return Ok(());
        }
        let wanted = match (selection.release.map(text::brief), selection.namespace.map(text::brief)) {
            (Some(name), Some(namespace)) => format!("release \"{name}\" in the namespace {namespace}"),
            (Some(name), None) => format!("release \"{name}\""),
            (None, Some(namespace)) => format!("release in the namespace {namespace}"),
            (None, None) => return Ok(()),
        };
        let show = |id: &Id| {
            if selection.namespace.is_some() { format!("{}/{}", id.namespace, id.name) } else { id.name.clone() }
        };
        let known = text::join(self.releases().map(show).take(20), ", ");
        let help =
            if known.is_empty() { "for other values, pass them with -f".to_owned() } else { format!("it has {known}") };
        Err(Diagnostic::error(format!("{source} has no {wanted}")).help(help).into())
    }

    /// A warning for each input that could not be resolved, and that is worth one.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.items.iter().flat_map(Item::unresolved).filter(|one| !one.is_quiet).map(Unresolved::warning)
    }

    pub fn by_context(self) -> BTreeMap<Option<String>, Vec<Item>> {
        let mut grouped: BTreeMap<Option<String>, Vec<Item>> = BTreeMap::new();
        for item in self.items {
            grouped.entry(item.context.clone()).or_default().push(item);
        }
        grouped
    }

    /// Fails with everything that could not be read.
    pub fn check(&self) -> Result<()> {
        let failures = self.items.iter().filter_map(|item| match &item.content {
            Content::Failure(error) => Some(error.0.clone()),
            _ => None,
        });
        diagnostic::none(failures.flatten().collect())
    }

    /// The values of each release, for an operation that has no use for the rest.
    pub fn into_given(self) -> Result<Vec<Given>> {
        self.check()?;
        let given = self.items.into_iter().filter_map(|item| match item.content {
            Content::Release(described) => Some(described.given),
            _ => None,
        });
        Ok(given.collect())
    }
}
