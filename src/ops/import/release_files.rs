//! The files for one running release, and the candidates in which they might be rendered.

use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::{self, FieldPath, Node, Segment, Value};
use poolctl_planner::k8s::names;
use poolctl_planner::secrets::Secrets;

use super::running::Running;
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog::{self, Profile};
use crate::render::profile::model::provider;
use crate::sources::gitops::kinds::HELM_RELEASE;
use crate::sources::helm::Record;
use poolctl_planner::ReleaseId;

const DEFAULTS: &str = "values.yaml";

/// A file's path within the output folder, and its contents.
pub type File = (PathBuf, Vec<u8>);

/// The files that `import` writes for one release, and the profiles or chart that might render it.
pub struct ReleaseFiles {
    pub id: ReleaseId,
    /// A resource, or plain values.
    document: Node,
    /// The keys that lead to the values in it.
    values_at: &'static str,
    chart_version: Option<String>,
    /// The likeliest first.
    candidates: Vec<Candidate>,
    /// Which of them is being tried.
    attempt: usize,
    /// Whether any of the values that the user gave was left out.
    lacks_own_secrets: bool,
}

/// What might have rendered a running release.
enum Candidate {
    Profile(&'static str),
    /// The chart that Helm has stored.
    Chart {
        folder: String,
        files: Vec<File>,
        /// The keys of its defaults that look like secrets.
        secrets: Vec<FieldPath>,
        /// Whether `files` still has them.
        has_secrets: bool,
    },
}

impl ReleaseFiles {
    pub fn new(id: ReleaseId, running: Running, warnings: &mut Warnings) -> Result<Self> {
        // The names become a path.
        if !names::is_dns_label(&id.namespace) || !names::is_subdomain(&id.name) {
            return Err(Diagnostic::error(format!(
                "\"{}\" is not a valid release",
                text::brief(&format!("{}/{}", id.namespace, id.name))
            ))
            .into());
        }
        let candidates = candidates(&id, &running);
        let (mut document, values_at) = match (running.resource, &running.record) {
            (Some(resource), _) if resource.get("kind").text() == HELM_RELEASE.kind => (resource, "spec.values"),
            (Some(resource), _) => (resource, "spec"),
            (None, Some(record)) if !is_from_flux(record) => (record.values().clone(), ""),
            // Flux gives Helm the values with those of any Secret among them, and no telling which.
            (None, _) => {
                let message = format!(
                    "Flux installs {}/{}, and its HelmRelease is not among what was read",
                    id.namespace, id.name
                );
                return Err(Diagnostic::error(message).help("pass -A, or add the HelmRelease to the state").into());
            }
        };
        document.make_map();
        let mut left_out = Vec::new();
        remove_secrets(values_in(&mut document, values_at), &mut FieldPath::default(), &mut left_out);
        if !left_out.is_empty() {
            warnings.push(left_out_warning(&format!("{}/{}", id.namespace, id.name), &left_out));
        }
        let (chart_version, lacks_own_secrets) = (running.chart_version, !left_out.is_empty());
        Ok(Self { id, document, values_at, chart_version, candidates, attempt: 0, lacks_own_secrets })
    }

    /// Whether the running objects were made from a secret that these files lack.
    pub fn lacks_secrets(&self) -> bool {
        let is_cut = matches!(&self.candidates[self.attempt], Candidate::Chart { secrets, has_secrets: false, .. } if !secrets.is_empty());
        self.lacks_own_secrets || is_cut
    }

    /// The file that has secrets in it, if the release cannot be rendered without.
    pub fn private_file(&self) -> Option<PathBuf> {
        match &self.candidates[self.attempt] {
            Candidate::Chart { folder, has_secrets: true, .. } => Some(PathBuf::from(folder).join(DEFAULTS)),
            _ => None,
        }
    }

    /// Says what became of the secrets among the chart's defaults.
    pub fn warning_about_defaults(&self) -> Option<Diagnostic> {
        let Candidate::Chart { folder, secrets, has_secrets, .. } = &self.candidates[self.attempt] else { return None };
        let file = format!("{folder}/{DEFAULTS}");
        if *has_secrets {
            let message = format!("the machines depend on what looks like secrets in {file}, so only you may read it");
            return Some(
                Diagnostic::warning(message).help(format!("look at {} before you commit it", listed(secrets))),
            );
        }
        (!secrets.is_empty()).then(|| left_out_warning(&file, secrets))
    }

    /// Goes on to the next candidate, if there is one.
    pub fn try_next(&mut self) -> bool {
        let has_next = self.attempt + 1 < self.candidates.len();
        self.attempt += usize::from(has_next);
        has_next
    }

    /// Goes back to the likeliest candidate.
    pub fn give_up(&mut self) {
        self.attempt = 0;
    }

    /// Its entry in `poolctl.yaml`, with its files added to `files`.
    pub fn write(&self, files: &mut Vec<File>) -> Node {
        let path = format!("clusters/{}/{}.yaml", self.id.namespace, self.id.name);
        let mut entry = Node::from_entries([
            ("release", self.id.name.as_str().into()),
            ("namespace", self.id.namespace.as_str().into()),
        ]);
        let mut document = self.document.clone();
        match &self.candidates[self.attempt] {
            Candidate::Profile(name) => {
                entry.set("profile", *name);
                if let Some(version) = self.chart_version.as_deref().filter(|version| *version != "0.0.0") {
                    values_in(&mut document, self.values_at).entry("poolctl").set("chartVersion", version);
                }
            }
            Candidate::Chart { folder, files: own, .. } => {
                entry.set("chart", folder.as_str());
                files.extend(own.iter().map(|(path, contents)| (PathBuf::from(folder).join(path), contents.clone())));
            }
        }
        files.push((path.as_str().into(), yaml::to_file(&document).into_bytes()));
        entry.set("values", vec![Node::from(path)]);
        entry
    }
}

fn left_out_warning(place: &str, keys: &[FieldPath]) -> Diagnostic {
    let warning =
        Diagnostic::warning(format!("these look like secrets, and are left out of {place}: {}", listed(keys)));
    warning.help("give them to Helm from wherever you keep secrets")
}

fn listed(keys: &[FieldPath]) -> String {
    text::join(keys.iter().take(10).map(|path| text::brief(&path.to_string())), ", ")
}

/// helm-controller labels every object that it installs.
fn is_from_flux(record: &Record) -> bool {
    record.manifest().contains(&format!("{}/name:", HELM_RELEASE.group))
}

fn values_in<'a>(document: &'a mut Node, keys: &str) -> &'a mut Node {
    let values = if keys.is_empty() { document } else { document.entry_at(keys) };
    values.make_map();
    values
}

fn candidates(id: &ReleaseId, running: &Running) -> Vec<Candidate> {
    let values = running
        .record
        .as_ref()
        .map(Record::values)
        .or(running.resource.as_ref().map(|resource| resource.at("spec.values")));
    let named = values.and_then(|values| catalog::named(values.at("poolctl.profile").text()));
    // Another provider's kinds may not even exist in this cluster, and asking for them would fail.
    let may_be_it = |profile: &&Profile| match &running.record {
        Some(record) => [provider::of(profile).kind, profile.bootstrap.kind.template_kind().kind]
            .iter()
            .all(|kind| record.manifest().contains(kind)),
        None => profile.follows_chart() || named.is_some_and(|named| named.name == profile.name),
    };
    let mut profiles: Vec<&'static str> = catalog::all().filter(may_be_it).map(|profile| profile.name).collect();
    profiles.sort_by_key(|name| (named.is_none_or(|profile| profile.name != *name), *name != catalog::DEFAULT));
    let mut candidates: Vec<Candidate> = profiles.into_iter().map(Candidate::Profile).collect();

    let Some(record) = &running.record else { return candidates };
    // A chart that Helm has not stored whole is named all the same, and its plan says that it is missing.
    let files = record.chart_files().unwrap_or_default();
    if files.is_empty() && !candidates.is_empty() {
        return candidates;
    }
    let name = record.chart().get("name").text();
    let (mut defaults, mut secrets) = (record.defaults().clone(), Vec::new());
    remove_secrets(&mut defaults, &mut FieldPath::default(), &mut secrets);
    let mut public = files.clone();
    for (_, contents) in public.iter_mut().filter(|(path, _)| path.as_os_str() == DEFAULTS) {
        *contents = yaml::to_file(&defaults).into_bytes();
    }
    let folder = folder_for(record, &public);
    let mut charts =
        vec![Candidate::Chart { folder: folder.clone(), files: public, secrets: secrets.clone(), has_secrets: false }];
    if !secrets.is_empty() {
        // Another release of the same chart may have other secrets, or do without them.
        let folder = format!("{folder}-{}-{}", id.namespace, id.name);
        charts.push(Candidate::Chart { folder, files, secrets, has_secrets: true });
    }
    let is_built_in = named.is_some() || BuiltInChart::named(name).is_some();
    let place = if is_built_in { candidates.len() } else { 0 };
    candidates.splice(place..place, charts);
    candidates
}

fn folder_for(record: &Record, files: &[File]) -> String {
    let (name, version) = (record.chart().get("name").text(), record.chart().get("version").text());
    let stem = format!("{name}-{version}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    // Two charts may share a name and a version, and differ.
    let mut bytes = Vec::new();
    for (path, contents) in files {
        bytes.extend(path.to_string_lossy().as_bytes());
        bytes.extend(contents);
    }
    format!("charts/{stem}-{}", &text::sha256(&bytes)[..6])
}

fn remove_secrets(node: &mut Node, path: &mut FieldPath, removed: &mut Vec<FieldPath>) {
    let mut keeps = |step: Segment, child: &mut Node| {
        path.push(step);
        let is_secret = !child.is_collection() && !Secrets::of_values().find(path, child).is_empty();
        if is_secret {
            removed.push(path.clone());
        } else {
            remove_secrets(child, path, removed);
        }
        path.pop();
        !is_secret
    };
    match &mut node.value {
        Value::Map(map) => map.retain(|key, child| keeps(Segment::Key(key.clone()), child)),
        Value::List(items) => {
            let mut positions = 0..;
            items.retain_mut(|item| keeps(Segment::Index(positions.next().unwrap_or_default()), item));
        }
        _ => {}
    }
}
