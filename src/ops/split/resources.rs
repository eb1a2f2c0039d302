//! Values as Cozystack's resources. Its own charts render those, so they may hold only what the charts take.

use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{self, Object, keys, names};

use super::comments;
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog;
use crate::render::profile::model::{Pool, ProfileRelease, spelled_group, stock};

const API_VERSION: &str = "apps.cozystack.io/v1alpha1";
/// Cozystack copies a resource's labels and annotations to its HelmRelease under this prefix.
const COPIED: &str = "apps.cozystack.io-";
/// What tools write on an object to know it again. A copy would mislead them.
const TRACKING: [&str; 7] = [
    keys::LAST_APPLIED,
    keys::FLUX_PREFIX,
    "meta.helm.sh/",
    "argocd.argoproj.io/tracking-id",
    "kustomize.toolkit.fluxcd.io/name",
    "config.kubernetes.io/",
    "internal.config.kubernetes.io/",
];

/// A writer of one release's values as Cozystack's resources.
pub struct Resources<'a> {
    release: &'a ProfileRelease,
    /// The name of the cluster's resource.
    name: &'a str,
    /// The resource or HelmRelease that the values came in.
    original: Option<Object>,
}

impl<'a> Resources<'a> {
    pub fn of(release: &'a ProfileRelease) -> Result<Self> {
        let profile = release.target.profile;
        if !profile.has_pool_chart() {
            let error = Diagnostic::error(format!("profile {} has no KubernetesNodes resource", profile.name));
            return Err(error.help("write values files").into());
        }
        let name = release.name().strip_prefix(profile.cluster_prefix()).unwrap_or(release.name());
        Ok(Self { release, name, original: original(release) })
    }

    pub fn pool(&self, pool: &Pool, values: Node) -> Result<Node> {
        let name = format!("{}-{}", self.name, pool.name);
        if !names::is_dns_label(&name) || !name.starts_with(|first: char| first.is_ascii_lowercase()) {
            let group = self.release.target.values.get("nodeGroups").get(&pool.name);
            let error = Diagnostic::error(format!("Cozystack refuses a resource named {name}")).at(group.key_span());
            let help = "its name must start with a letter and have no dot; renaming would replace the VMs, so the group must stay";
            return Err(error.key(format!("nodeGroups.{}", pool.name)).help(help).into());
        }
        Ok(self.document("KubernetesNodes", &name, self.spec(values, BuiltInChart::Pool)?))
    }

    /// The text of the cluster's resource: its own, edited, where it came in one.
    pub fn cluster(&self, mut values: Node) -> Result<String> {
        self.complete_groups(&mut values);
        let spec = self.spec(values, BuiltInChart::Cluster)?;
        if let Some(original) = &self.original
            && original.key_in("")
                == k8s::GroupKind::new(k8s::api_group(API_VERSION), "Kubernetes")
                    .key(self.release.namespace(), self.name)
            && !original.is_from_server()
            // An object that was read from JSON has no text to edit.
            && !original.text.is_empty()
            && let Some(text) = comments::edit(&original.text, &["spec"], &spec)
        {
            return Ok(text);
        }
        Ok(comments::write(&self.document("Kubernetes", self.name, spec)))
    }

    /// Respells the groups that poolctl takes and the chart's schema would not. The others stay as they are.
    fn complete_groups(&self, values: &mut Node) {
        let target = &self.release.target;
        let mut groups = values.get("nodeGroups").clone();
        groups.make_map().retain(|_, group| !group.is_null());
        for (name, group) in groups.make_map() {
            let mut alone = Node::map();
            alone.entry("nodeGroups").set(name, group.clone());
            if !stock::differences(&alone, BuiltInChart::Cluster, target).is_empty() {
                *group = spelled_group(group, target);
            }
        }
        values.set("nodeGroups", groups);
    }

    /// `values` without what the platform gives, or an error for all that the chart would treat otherwise.
    fn spec(&self, mut values: Node, chart: BuiltInChart) -> Result<Node> {
        values.make_map().retain(|key, _| !key.starts_with('_') && !key.starts_with("x-"));
        let differences = stock::differences(&values, chart, &self.release.target);
        let refusal = |found: &stock::Difference| match found.kind {
            stock::Kind::Ignored => found.error().help("write values files, and render them with poolctl"),
            _ => found.error(),
        };
        diagnostic::none(differences.iter().map(refusal).collect())?;
        // The resource names its release, and no extension is left in it.
        let settings = values.entry("poolctl").make_map();
        settings.retain(|key, node| key == "chartVersion" || (key == "profile" && node.text() != catalog::DEFAULT));
        if settings.is_empty() {
            values.remove("poolctl");
        }
        Ok(values)
    }

    fn document(&self, kind: &str, name: &str, spec: Node) -> Node {
        let mut metadata = Node::from_entries([("name", name.into()), ("namespace", self.release.namespace().into())]);
        for section in ["labels", "annotations"] {
            let Some(original) = &self.original else { break };
            let prefix = if original.kind == "HelmRelease" { COPIED } else { "" };
            for (key, value) in original.at("metadata").get(section).entries() {
                if let Some(key) = key.strip_prefix(prefix)
                    && !TRACKING.iter().any(|start| key.starts_with(start))
                {
                    metadata.entry(section).set(key, value.clone());
                }
            }
        }
        // Comments go by where a value came from, and the values as a whole have no key of their own.
        let spec = Node { origin: None, ..spec };
        Node::from_entries([
            ("apiVersion", API_VERSION.into()),
            ("kind", kind.into()),
            ("metadata", metadata),
            ("spec", spec),
        ])
    }
}

/// The object in which the release's name was written.
fn original(release: &ProfileRelease) -> Option<Object> {
    let name = release.target.given.resource.as_ref()?.release.span()?;
    let starts_before = |object: &Object| object.data().span().is_some_and(|span| span.mark.start <= name.mark.start);
    k8s::objects(&name.source).ok()?.into_iter().rfind(starts_before)
}
