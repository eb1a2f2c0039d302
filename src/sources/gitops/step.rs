//! What one Kustomization, Application or set of them applies, and with which variables.

use std::path::{Path, PathBuf};

use crate::sources::inventory::{Content, Declared};
use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::{Form, ReleaseId};

use super::application_source::{self, Tool};
use super::document::Document;
use super::flux_fields::{self, patches};
use super::follow::{Folder, Way};
use super::kinds::KUSTOMIZATION;
use super::support::{self, Held, Support};
use super::variables::{Others, Variables};
use super::{Reader, directory, resource};
use crate::sources::disk;
use crate::sources::ignore::Ignored;
use crate::values::Unresolved;

/// Reading one document that leads on to others.
pub(super) struct Step<'a> {
    pub reader: &'a Reader,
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
        let source = self.support.source(reference, self.document.namespace());
        self.unresolved.extend(resource::unresolved_settings(self.document));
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
        if let Some(patch) = flux_fields::common_metadata(spec) {
            edits.set("patches", [edits.get("patches").items(), &[patch]].concat());
        }
        let settings: Node = vec![
            edits.clone(),
            Node::from_entries(variables.known.clone()),
            Node::from_entries(variables.hidden.iter().map(|(name, text)| (name, text.as_str().into()))),
        ]
        .into();
        let Some(folder) = self.reader.local_folder(path, url)? else {
            self.elsewhere(path, &settings);
            return Ok(());
        };
        if !self.reader.is_as_in_source(&folder, url, flux_fields::pin_of(source)) {
            self.pinned_elsewhere(&folder, &settings);
        }
        if spec.get("ignoreMissingComponents").as_bool() == Some(true) {
            let is_there = |name: &&Node| self.reader.disk.is_folder(&folder.join(name.text())).unwrap_or(true);
            edits
                .set("components", spec.get("components").items().iter().filter(is_there).cloned().collect::<Vec<_>>());
        }
        let ignored =
            Ignored::by_flux(&self.reader.disk, &self.reader.root(), source.map_or(&Node::default(), Document::spec));
        self.apply(Some(folder), Way::Kustomize(edits, ignored), variables, "");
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

    pub fn application(&mut self) -> Result<()> {
        for source in application_source::all(self.document, self.reader)? {
            match application_source::tool(&source, self.reader)? {
                Tool::Helm | Tool::Nothing => {}
                tool => self.application_source(&source, tool)?,
            }
        }
        Ok(())
    }

    fn application_source(&mut self, source: &Node, tool: Tool) -> Result<()> {
        let (path, url) = (source.get("path").text(), source.get("repoURL").text());
        let namespace = self.document.spec().at("destination.namespace");
        let settings: Node = vec![source.clone(), namespace.clone()].into();
        let Some(folder) = self.reader.local_folder(path, url)? else {
            self.elsewhere(path, &settings);
            return Ok(());
        };
        if !self.reader.is_as_in_source(&folder, url, application_source::pin_of(source)) {
            self.pinned_elsewhere(&folder, &settings);
        }
        self.unresolved.push(unread_source(&application_source::revision_of(source)));
        let unread = |what: String, digest: String| {
            let unread = Unresolved::new(what, support::fingerprint(&settings) + &digest).at(source.get("path"));
            unread.help(format!("plan its output with --from and --to; {}", list_as_unrelated(path)))
        };
        let way = match tool {
            Tool::Plugin => {
                let what = format!("what a plugin makes of {}", text::brief(path));
                self.give_up(unread(what, self.reader.disk.digest(&self.reader.inputs_at(&folder)?)?));
                return Ok(());
            }
            Tool::Kustomize => Way::Kustomize(application_source::kustomize_edits(source), Ignored::default()),
            _ => {
                let files = directory::files(&folder, source.get("directory"), &self.reader.disk)?;
                if files.iter().any(|file| directory::is_jsonnet(file)) {
                    // Jsonnet imports from anywhere in the repository.
                    let mut read = self.reader.disk.walk(&self.reader.root())?;
                    read.retain(|file| {
                        directory::is_jsonnet(file)
                            || (disk::normal(file).starts_with(&folder) && !files.contains(&disk::normal(file)))
                    });
                    self.unresolved.push(unread(
                        format!("what Jsonnet makes of {}", text::brief(path)),
                        self.reader.disk.digest(&read)?,
                    ));
                }
                Way::Files(files)
            }
        };
        self.apply(Some(folder), way, Variables::literal(), namespace.text());
        Ok(())
    }

    /// Applies a folder of this repository, or with none what a set has made.
    pub fn apply(&mut self, folder: Option<PathBuf>, way: Way, variables: Variables, namespace: &str) {
        let mut declared = self.declared(Content::Objects(Vec::new()));
        declared.trail.extend(folder);
        self.applied.push(Folder { declared, way, variables, namespace: namespace.to_owned() });
    }

    /// The folder is read as it is here. What other `settings` would make of the deployed one can't be told.
    fn pinned_elsewhere(&mut self, folder: &Path, settings: &Node) {
        let what = format!("the revision of {} that its source is pinned to", disk::name(folder));
        let unread = Unresolved::new(what, support::fingerprint(settings)).about("pin");
        self.unresolved.push(unread.presumed().quiet().help("plan between the two revisions of the source"));
    }

    fn elsewhere(&mut self, path: &str, all_that_is_known: &Node) {
        let what = format!("the folder {} of another source", text::brief(if path.is_empty() { "." } else { path }));
        let unread =
            Unresolved::new(what, support::fingerprint(all_that_is_known)).at(self.document.node.at("metadata.name"));
        let listing = list_as_unrelated(
            &self
                .document
                .node
                .get("kind")
                .span()
                .map(|span| self.reader.disk.path_named(&span.source.name).to_owned())
                .unwrap_or_default(),
        );
        self.give_up(unread.quiet().help(format!("plan it in its own repository; {listing}")));
    }

    pub fn give_up(&mut self, why: Unresolved) {
        self.unresolved.push(why);
        let declared = self.declared(Content::Unread);
        self.unread.push(declared);
    }

    /// The release that is being read.
    pub fn declared(&mut self, content: Content) -> Declared {
        let id = ReleaseId::new(&resource::id(self.document).namespace, self.document.name());
        let release = resource::release_of(self.document, id, Form::Objects);
        Declared {
            unresolved: std::mem::take(&mut self.unresolved),
            ..Declared::new(release, self.document.folders.clone(), content)
        }
    }
}

pub(super) fn list_as_unrelated(path: &str) -> String {
    format!("if it makes no machines, add `path: {}` under `unrelated` in poolctl.yaml", text::brief(path))
}

fn unread_source(revision: &Node) -> Unresolved {
    let unread = Unresolved::new("its source".to_owned(), support::fingerprint(revision));
    unread.presumed().quiet().help("plan between the two revisions of the source")
}

/// Notes the source of a Kustomization. That may come out of any other folder, so this waits until all are built.
pub(super) fn add_source(declared: &mut Declared, support: &Support<'_>) {
    let Some(resource) = declared.release.deployer.resource().filter(|resource| resource.is(KUSTOMIZATION)) else {
        return;
    };
    let reference = resource.at("spec.sourceRef");
    let source = support.source(reference, &resource.namespace);
    let revision = if source.is_some() { flux_fields::revision_of(source) } else { reference.clone() };
    declared.unresolved.push(unread_source(&revision).at(reference.get("name")));
}
