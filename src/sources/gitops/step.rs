//! What one Kustomization, Application or set of them applies, and with which variables.

use std::path::PathBuf;

use crate::sources::inventory::{Content, Declared};
use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::GroupKind;
use poolctl_planner::{Form, ReleaseId};

use super::document::Document;
use super::flux_fields::{patches, revision_of};
use super::follow::{Folder, Way};
use super::kinds::FLUX_SOURCES;
use super::support::{self, Held, Support};
use super::variables::{Others, Variables};
use super::{Reader, application};
use crate::sources::{disk, kustomize};
use crate::values::Unresolved;

/// Reading one document that leads on to others.
pub(super) struct Step<'a> {
    pub reader: &'a Reader<'a>,
    pub support: &'a Support<'a>,
    pub document: &'a Document,
    pub applied: &'a mut Vec<Folder>,
    /// The releases that it leads to and that can't be seen.
    pub unread: &'a mut Vec<Declared>,
    /// What could not be resolved of the release that is being read.
    pub unresolved: Vec<Unresolved>,
}

impl Step<'_> {
    pub fn kustomization(&mut self) -> Result<()> {
        let spec = self.document.spec();
        let reference = spec.get("sourceRef");
        let namespace = reference.get("namespace").as_str().unwrap_or(self.document.namespace());
        let source = self.support.find(
            GroupKind::new(FLUX_SOURCES, reference.get("kind").text()),
            namespace,
            reference.get("name").text(),
        );
        let path = spec.get("path").text();
        let is_git = matches!(reference.get("kind").text(), "GitRepository" | "");
        let url = source.map_or(if is_git { "" } else { "oci://" }, |source| source.spec().get("url").text());
        let variables = self.variables()?;

        let mut edits = patches(spec);
        for (field, key) in [
            ("targetNamespace", "namespace"),
            ("namePrefix", "namePrefix"),
            ("nameSuffix", "nameSuffix"),
            ("components", "components"),
        ] {
            if !spec.get(field).is_empty() {
                edits.set(key, spec.get(field).clone());
            }
        }
        let revision: Node = vec![reference.clone(), revision_of(source), spec.get("kubeConfig").clone()].into();
        let Some(folder) = self.reader.local_folder(path, url)? else {
            let known = Node::from_entries(variables.known);
            self.elsewhere(path, &vec![revision, edits, known].into());
            return Ok(());
        };
        if spec.get("ignoreMissingComponents").as_bool() == Some(true) {
            let is_there = |name: &&Node| self.reader.disk.is_folder(&folder.join(name.text())).unwrap_or(true);
            edits
                .set("components", spec.get("components").items().iter().filter(is_there).cloned().collect::<Vec<_>>());
        }
        self.here(&revision, folder, Way::Kustomize(edits), variables, "");
        Ok(())
    }

    /// The variables of a Kustomization: a later source wins, then its own, then the user's.
    fn variables(&mut self) -> Result<Variables> {
        let post_build = self.document.spec().get("postBuild");
        let mut variables = Variables { others: Others::Unset, ..Variables::default() };
        for source in post_build.get("substituteFrom").items() {
            let (kind, name) = (source.get("kind").text(), source.get("name").text());
            let fingerprint = match self.support.held(kind, self.document.namespace(), name)? {
                Held::Data(data) => {
                    data.plain.entries().for_each(|(name, value)| variables.set(name, value));
                    data.hidden
                        .entries()
                        .for_each(|(name, fingerprint)| variables.set_hidden(name, fingerprint.text().to_owned()));
                    continue;
                }
                Held::Absent if source.get("optional").as_bool() == Some(true) => continue,
                Held::Absent => String::new(),
                Held::Unseen(fingerprint) => fingerprint,
            };
            variables.others = Others::Unknown;
            let unseen = Unresolved::new(
                format!("the {} {} in substituteFrom", text::brief(kind), text::brief(name)),
                fingerprint,
            );
            self.unresolved.push(
                unseen.at(source.get("name")).quiet().help("pass it with -f, in plain text, or read it with --live"),
            );
        }
        post_build.get("substitute").entries().for_each(|(name, value)| variables.set(name, value));
        // Without a single variable, Flux leaves even the defaults as they are written.
        let is_off = variables.others == Others::Unset && variables.known.is_empty() && variables.hidden.is_empty();
        if is_off
            && self.document.spec().at("postBuild.substituteStrategy").text() != "Always"
            && (post_build.is_null() || self.reader.variables.known.is_empty())
        {
            return Ok(Variables::literal());
        }
        self.reader.variables.known.iter().for_each(|(name, value)| variables.set(name, value));
        Ok(variables)
    }

    pub fn application(&mut self, source: &Node) -> Result<()> {
        if !source.has("path") || application::is_helm(source, self.reader)? {
            return Ok(());
        }
        let path = source.get("path").text();
        let destination = self.document.spec().get("destination");
        let Some(folder) = self.reader.local_folder(path, source.get("repoURL").text())? else {
            self.elsewhere(path, &vec![source.clone(), destination.clone()].into());
            return Ok(());
        };
        if source.has("plugin") {
            let unread = Unresolved::new(
                format!("what a plugin makes of {}", text::brief(path)),
                support::fingerprint(source) + &self.reader.digest(&folder)?,
            );
            self.give_up(unread.at(source.get("path")).help("plan its output with --from and --to"));
            return Ok(());
        }
        // What is not followed here must stay the same.
        let mut rest = source.clone();
        rest.remove("path");
        let mut edits = Node::map();
        for key in ["namespace", "namePrefix", "nameSuffix", "patches", "components", "commonAnnotations"] {
            edits.make_map().extend(rest.remove_at(&format!("kustomize.{key}")).map(|edit| (key.to_owned(), edit)));
        }
        rest.make_map().retain(|_, value| !value.is_empty());
        let way = match kustomize::file_in(&folder, self.reader.disk)? {
            Some(_) if !source.has("directory") => Way::Kustomize(edits),
            _ => Way::Files { is_recursive: source.at("directory.recurse").as_bool() == Some(true) },
        };
        let revision = vec![rest, destination.get("server").clone(), destination.get("name").clone()].into();
        self.here(&revision, folder, way, Variables::literal(), destination.get("namespace").text());
        Ok(())
    }

    /// An ApplicationSet or a ResourceSet makes its resources in the cluster, from itself and from the folders that it names.
    pub fn generator(&mut self) -> Result<()> {
        let mut fingerprint = support::fingerprint(self.document.spec());
        let mut paths = Vec::new();
        self.document.spec().clone().walk_mut(&mut |node| {
            paths.extend(
                [node.get("path")]
                    .into_iter()
                    .chain(node.get("valueFiles").items())
                    .filter_map(Node::as_str)
                    .map(str::to_owned),
            );
        });
        for path in paths {
            let path = if path.starts_with('$') { path.split_once('/').map_or("", |(_, rest)| rest) } else { &path };
            // The part that is the same for all that it makes.
            let fixed: PathBuf = path.split('/').take_while(|step| !step.contains(['*', '{', '<'])).collect();
            if fixed.file_name().is_some() {
                fingerprint += &self.reader.digest(&self.reader.root().join(fixed))?;
            }
        }
        let what = format!("what the {} {} makes", self.document.kind().kind, text::brief(self.document.name()));
        let help = "save the resources that it makes, and plan those";
        self.give_up(Unresolved::new(what, fingerprint).at(self.document.node.at("metadata.name")).help(help));
        Ok(())
    }

    /// Applies a folder of this repository. It is read as it is here, whichever `revision` its source is pinned to.
    fn here(&mut self, revision: &Node, folder: PathBuf, way: Way, variables: Variables, namespace: &str) {
        let unread = Unresolved::new(format!("the source of {}", disk::name(&folder)), support::fingerprint(revision));
        self.unresolved.push(unread.presumed().quiet().help("plan between the two revisions of the source"));
        let mut declared = self.declared(Content::Objects(Vec::new()));
        declared.trail.push(folder);
        self.applied.push(Folder { declared, way, variables, namespace: namespace.to_owned() });
    }

    fn elsewhere(&mut self, path: &str, all_that_is_known: &Node) {
        let what = format!("the folder {} of another source", text::brief(if path.is_empty() { "." } else { path }));
        let unread =
            Unresolved::new(what, support::fingerprint(all_that_is_known)).at(self.document.node.at("metadata.name"));
        self.give_up(unread.quiet().help("plan it in its own repository"));
    }

    fn give_up(&mut self, why: Unresolved) {
        self.unresolved.push(why);
        let declared = self.declared(Content::Unread);
        self.unread.push(declared);
    }

    /// The release that is being read.
    pub fn declared(&mut self, content: Content) -> Declared {
        let id = ReleaseId::new(&super::resource::id(self.document).namespace, self.document.name());
        let release = super::resource::release_of(self.document, id, Form::Objects);
        Declared {
            release,
            trail: self.document.folders.clone(),
            unresolved: std::mem::take(&mut self.unresolved),
            content,
        }
    }
}
