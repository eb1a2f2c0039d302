//! All that an input would deploy, with what could not be read of it.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_chart::HelmVersion;
use poolctl_planner::deployer::{Helm, Kubectl};
use poolctl_planner::k8s::{Object, ObjectKey};
use poolctl_planner::{Form, Release, ReleaseId, groups};

use super::charts::NamedChart;
use super::gitops::{Reader, kinds};
use crate::render::profile::model::Overrides;
use crate::values::{Given, Resource, Unresolved};

/// The releases that some files and folders declare.
#[derive(Clone, Default)]
pub struct Inventory {
    pub releases: Vec<Declared>,
    /// The releases of charts that a selection has left out. One of them may render what was asked for.
    pub passed_over: Vec<Declared>,
}

/// A release as the files declare it.
#[derive(Clone)]
pub struct Declared {
    pub release: Release,
    /// The file or folder that holds it, after those that led there.
    pub trail: Vec<PathBuf>,
    pub unresolved: Vec<Unresolved>,
    pub content: Content,
    /// The name by which its resource asks for a chart.
    pub chart_name: String,
    /// Where its content has failed: a text that changes with all that was read for it, if that much is known.
    pub inputs: Option<String>,
    /// What reads the resources that its objects turn out to hold.
    pub reader: Option<Arc<Reader>>,
}

/// What is known of a release's objects.
#[derive(Clone)]
pub enum Content {
    /// They are still to be rendered.
    Values(Box<Described>),
    Objects(Vec<Object>),
    /// They can't be seen, and the release's unresolved inputs say why.
    Unread,
    Failed(Error),
}

/// A release's values, and what its surroundings say about it.
#[derive(Clone)]
pub struct Described {
    pub given: Given,
    pub overrides: Overrides,
    /// It wins over the chart that a resource or `poolctl.chart` names.
    pub chart: Option<NamedChart>,
    /// The version of Helm that deploys it, where `poolctl.yaml` says so.
    pub helm: Option<HelmVersion>,
}

/// Which of several releases the user means.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    pub release: Option<&'a str>,
    pub namespace: Option<&'a str>,
}

impl Described {
    pub fn id(&self) -> ReleaseId {
        let (resource, own) = (self.given.resource.as_ref(), self.given.values.get("poolctl"));
        let first = |nodes: [Option<&Node>; 3]| {
            nodes.into_iter().flatten().find_map(Node::as_str).unwrap_or_default().to_owned()
        };
        ReleaseId {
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

impl Declared {
    pub fn new(release: Release, trail: Vec<PathBuf>, content: Content) -> Self {
        Self { release, trail, unresolved: Vec::new(), content, chart_name: String::new(), inputs: None, reader: None }
    }

    /// Objects that nothing says more about than that they are applied.
    pub fn manifest(objects: Vec<Object>) -> Self {
        let release = Release::new(ReleaseId::default(), Form::Objects, Arc::new(Kubectl));
        Self::new(release, Vec::new(), Content::Objects(objects))
    }

    /// Values or a file of them that could not be read. Without a name, it stands for whatever its trail leads to.
    pub fn failed(id: ReleaseId, error: Error) -> Self {
        Self::new(Release::new(id, Form::Values, Arc::new(Helm)), Vec::new(), Content::Failed(error))
    }

    pub fn described(&self) -> Option<&Described> {
        if let Content::Values(described) = &self.content { Some(described) } else { None }
    }

    pub fn objects(&self) -> &[Object] {
        if let Content::Objects(objects) = &self.content { objects } else { &[] }
    }

    pub fn error(&self) -> Option<&Error> {
        if let Content::Failed(error) = &self.content { Some(error) } else { None }
    }

    /// Whether it is one release of a chart or a profile, and not a folder or a file that could hold any.
    pub fn is_helm_release(&self) -> bool {
        self.release.form == Form::Values && (!self.release.id.name.is_empty() || self.error().is_none())
    }

    /// What a report calls it.
    pub fn title(&self) -> String {
        let name = &self.release.id.name;
        match (self.release.deployer.resource(), self.trail.last()) {
            (Some(resource), _) if self.release.form == Form::Objects => format!("{}/{name}", resource.kind),
            _ if !name.is_empty() => name.clone(),
            (_, Some(path)) => path.display().to_string(),
            (_, None) => "the old side".to_owned(),
        }
    }
}

impl Selection<'_> {
    fn has_namespace(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.namespace.is_none_or(|wanted| wanted == namespace)
    }

    pub fn has_object(&self, object: &Object) -> bool {
        // A deployer's resource goes with its release, which may be in another namespace.
        let is_open = self.namespace.is_none() || !kinds::deploys(object.group_kind());
        self.release.is_none() && is_open && self.has_namespace(&object.namespace)
    }

    /// Whether `declared` is known to be, or to hold, what was asked for.
    fn names(&self, declared: &Declared) -> bool {
        if !declared.is_helm_release() {
            return declared.objects().iter().any(|object| self.has_object(object));
        }
        let id = &declared.release.id;
        self.has_namespace(&id.namespace) && self.release.is_none_or(|name| name == id.name)
    }
}

impl From<Vec<Declared>> for Inventory {
    fn from(releases: Vec<Declared>) -> Self {
        Self { releases, passed_over: Vec::new() }
    }
}

impl Inventory {
    pub fn helm_releases(&self) -> impl Iterator<Item = &ReleaseId> {
        self.releases.iter().filter(|declared| declared.is_helm_release()).map(|declared| &declared.release.id)
    }

    /// Whether it has neither values nor objects of machines, and no fault that could hide some.
    pub fn is_empty(&self) -> bool {
        self.releases.iter().all(|declared| match &declared.content {
            Content::Objects(objects) => !objects.iter().any(|object| groups::is_planned(&object.group)),
            Content::Unread => true,
            Content::Values(_) | Content::Failed(_) => false,
        })
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.releases.iter().filter_map(|declared| declared.described()?.given.resource.as_ref())
    }

    pub fn has_context(&self, context: &Option<String>) -> bool {
        context.is_some() && self.releases.iter().any(|declared| declared.release.context == *context)
    }

    /// Keeps what goes to the `chosen` context, as do the releases that name none.
    pub fn keep_context(&mut self, chosen: &Option<String>) {
        self.releases.retain(|declared| declared.release.context.is_none() || declared.release.context == *chosen);
        self.releases.iter_mut().for_each(|declared| declared.release.context.clone_from(chosen));
    }

    /// Whether its releases come from folders or from a `poolctl.yaml`, and not only from files that the user named.
    pub fn has_trails(&self) -> bool {
        self.releases.iter().any(|declared| !declared.trail.is_empty())
    }

    /// Which of `overrides` pick among the releases. The others rename or move what there is.
    pub fn selection<'a>(&self, overrides: &'a Overrides) -> Selection<'a> {
        let (release, namespace) = (overrides.release.as_str(), overrides.namespace.as_str());
        if self.has_trails() {
            return Selection { release, namespace };
        }
        let mut seen = HashSet::new();
        let mut named = self.helm_releases().filter(|id| release.is_none_or(|name| name == id.name));
        let has_namesakes = named.any(|id| !seen.insert(&id.name));
        Selection {
            release: if self.helm_releases().count() > 1 { release } else { None },
            namespace: if has_namesakes { namespace } else { None },
        }
    }

    /// Keeps what `selection` names, and whatever could not be read and may bear on that.
    pub fn select(&mut self, selection: Selection<'_>) {
        let is_settled = selection.release.is_some()
            && selection.namespace.is_some()
            && self.releases.iter().any(|declared| selection.names(declared));
        self.releases.retain_mut(|declared| {
            if declared.is_helm_release() {
                let has_chart =
                    declared.described().and_then(|described| described.given.resource.as_ref()?.files.as_ref());
                if has_chart.is_some() && !declared.trail.is_empty() && !is_settled && !selection.names(declared) {
                    self.passed_over.push(declared.clone());
                }
                return selection.names(declared);
            }
            if let Content::Objects(objects) = &mut declared.content {
                objects.retain(|object| selection.has_object(object));
                let is_kept = |key: &ObjectKey| objects.iter().any(|object| object.key_in("") == *key);
                declared.unresolved.retain(|one| one.object.as_ref().is_none_or(is_kept));
            }
            declared.error().is_none() || !is_settled
        });
    }

    /// Gives each release what its surroundings say about it.
    pub fn describe(&mut self, overrides: &Overrides, chart: Option<&NamedChart>) {
        for declared in &mut self.releases {
            if let Content::Values(described) = &mut declared.content {
                described.overrides = overrides.clone();
                described.chart = chart.cloned();
                declared.release.id = described.id();
            }
        }
    }

    /// Without the files that described it, a release did not exist: it was not a default one.
    pub fn drop_undescribed(&mut self) {
        let describes = |given: &Given| {
            given.resource.is_some() || ["nodeGroups", "cluster", "poolctl"].iter().any(|key| given.values.has(key))
        };
        let has_values = |described: &Described| described.chart.is_some() && !described.given.values.is_empty();
        self.releases.retain(|declared| {
            declared.described().is_none_or(|described| describes(&described.given) || has_values(described))
        });
    }

    /// Fails if `selection` names nothing. `source` is what the user calls this inventory.
    pub fn check_has(&self, selection: Selection<'_>, source: &str) -> Result<()> {
        let may_be_it = |declared: &Declared| {
            selection.names(declared) || (!declared.is_helm_release() && declared.error().is_some())
        };
        if self.releases.iter().any(may_be_it) {
            return Ok(());
        }
        let wanted = match (selection.release.map(text::brief), selection.namespace.map(text::brief)) {
            (Some(name), Some(namespace)) => format!("release \"{name}\" in the namespace {namespace}"),
            (Some(name), None) => format!("release \"{name}\""),
            (None, Some(namespace)) => format!("release in the namespace {namespace}"),
            (None, None) => return Ok(()),
        };
        let show = |id: &ReleaseId| {
            if selection.namespace.is_some() { format!("{}/{}", id.namespace, id.name) } else { id.name.clone() }
        };
        let known = text::join(self.helm_releases().map(show).take(20), ", ");
        let help =
            if known.is_empty() { "for other values, pass them with -f".to_owned() } else { format!("it has {known}") };
        Err(Diagnostic::error(format!("{source} has no {wanted}")).help(help).into())
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.unresolved().map(Unresolved::warning)
    }

    /// The inputs that could not be resolved, and that are worth a warning.
    pub fn unresolved(&self) -> impl Iterator<Item = &Unresolved> {
        self.releases.iter().flat_map(|declared| &declared.unresolved).filter(|one| !one.is_quiet)
    }

    pub fn by_context(self) -> BTreeMap<Option<String>, Vec<Declared>> {
        let mut grouped: BTreeMap<Option<String>, Vec<Declared>> = BTreeMap::new();
        for declared in self.releases {
            grouped.entry(declared.release.context.clone()).or_default().push(declared);
        }
        grouped
    }

    /// Fails with everything that could not be read.
    pub fn check(&self) -> Result<()> {
        check(&self.releases)
    }

    /// The values of each release, for an operation that has no use for the rest.
    pub fn into_given(self) -> Result<Vec<Given>> {
        self.check()?;
        let given = self.releases.into_iter().filter_map(|declared| match declared.content {
            Content::Values(described) => Some(described.given),
            _ => None,
        });
        Ok(given.collect())
    }
}

/// Fails with the errors of all `releases` that have some.
pub fn check<'a>(releases: impl IntoIterator<Item = &'a Declared>) -> Result<()> {
    diagnostic::none(releases.into_iter().filter_map(Declared::error).flat_map(|error| error.0.clone()).collect())
}
