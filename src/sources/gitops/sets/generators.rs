//! The sets of parameters that an ApplicationSet's generators give.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::SECRET;

use super::application_set::{Expansion, flat};
use crate::sources::gitops::application_source;
use crate::sources::gitops::support::Held;
use crate::sources::{disk, embedded};
use crate::values;

const CLUSTER_LABEL: &str = "argocd.argoproj.io/secret-type";
const OWN_SERVER: &str = "https://kubernetes.default.svc";

fn refusal(why: impl Into<String>) -> Error {
    Diagnostic::error(why).into()
}

impl Expansion<'_> {
    pub fn parameters(&self, generator: &Node) -> Result<Vec<Node>> {
        let Some((kind, settings)) = generator.entries().find(|(key, _)| *key != "selector") else {
            return Ok(Vec::new());
        };
        let mut sets = match kind {
            "list" => self.list(settings)?,
            "git" => self.with_values(self.git(settings)?, settings)?,
            "clusters" => self.with_values(self.clusters(settings)?, settings)?,
            "matrix" => self.matrix(settings.get("generators").items())?,
            "merge" => self.merge(settings)?,
            other => return Err(refusal(format!("its generator {} asks another service", text::brief(other)))),
        };
        sets.retain(|parameters| selects(generator.get("selector"), &flat(parameters)));
        Ok(sets)
    }

    fn styled(&self, parameters: &Node) -> Node {
        if self.is_go() { parameters.clone().floats() } else { flat(parameters) }
    }

    fn list(&self, settings: &Node) -> Result<Vec<Node>> {
        let in_text = embedded::first(settings.get("elementsYaml"))?;
        Ok(settings.get("elements").items().iter().chain(in_text.items()).map(|element| self.styled(element)).collect())
    }

    /// Adds a generator's `values`, each rendered with the parameters that are there already.
    fn with_values(&self, mut sets: Vec<Node>, settings: &Node) -> Result<Vec<Node>> {
        for parameters in sets.iter_mut().filter(|_| settings.has("values")) {
            let own = Node::from_entries([("values", self.render(settings.get("values"), parameters)?)]);
            parameters.remove("values");
            values::overlay(parameters, self.styled(&own));
        }
        Ok(sets)
    }

    fn git(&self, settings: &Node) -> Result<Vec<Node>> {
        let (reader, root) = (self.reader, self.reader.root());
        let source = Node::from_entries([("targetRevision", settings.get("revision").clone())]);
        if !reader.is_as_in_source(&root, settings.get("repoURL").text(), application_source::pin_of(&source)) {
            return Err(refusal("its generator reads another repository, or another revision"));
        }
        let is_for_folders = !settings.get("directories").is_empty();
        let rules = settings.get(if is_for_folders { "directories" } else { "files" }).items();
        let mut paths = BTreeSet::new();
        for rule in rules {
            let fixed: PathBuf = Path::new(rule.get("path").text())
                .iter()
                .take_while(|step| !step.to_string_lossy().contains(['*', '?', '[']))
                .collect();
            for file in reader.disk.files_at(&disk::normal(&root.join(fixed)))? {
                let within = pathdiff::diff_paths(disk::normal(&file), &root).unwrap_or(file);
                let is_shown = |folder: &&Path| {
                    !folder.as_os_str().is_empty() && !folder.iter().any(|step| step.to_string_lossy().starts_with('.'))
                };
                match is_for_folders {
                    true => paths.extend(within.ancestors().skip(1).filter(is_shown).map(Path::to_owned)),
                    false => paths.extend([within]),
                }
            }
        }
        // For files the pattern is git's, whose `*` matches a slash too.
        let options = glob::MatchOptions { require_literal_separator: is_for_folders, ..glob::MatchOptions::new() };
        let is_named = |path: &Path, is_excluded: bool| {
            let mut rules = rules.iter().filter(|rule| (rule.get("exclude").as_bool() == Some(true)) == is_excluded);
            rules.any(|rule| {
                glob::Pattern::new(&rule.get("path").text().replace("**", "*"))
                    .is_ok_and(|pattern| pattern.matches_path_with(path, options))
            })
        };
        let mut sets = Vec::new();
        for path in paths.iter().filter(|path| is_named(path, false) && !is_named(path, true)) {
            let contents = match is_for_folders {
                true => Node::map(),
                false => yaml::load(
                    &reader.disk.source(&disk::normal(&root.join(path)), SourceKind::Values)?,
                    &mut Vec::new(),
                )?
                .into_iter()
                .next()
                .map(|document| document.node)
                .unwrap_or_default(),
            };
            for own in contents.as_list().unwrap_or(std::slice::from_ref(&contents)) {
                let mut parameters = if own.is_null() { Node::map() } else { self.styled(own) };
                values::overlay(
                    &mut parameters,
                    self.of_path(path, is_for_folders, settings.get("pathParamPrefix").text()),
                );
                sets.push(parameters);
            }
        }
        Ok(sets)
    }

    fn of_path(&self, path: &Path, is_folder: bool, prefix: &str) -> Node {
        let folder = if is_folder {
            path
        } else {
            path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
        };
        let segments: Vec<String> = folder.iter().map(|step| step.to_string_lossy().into_owned()).collect();
        let mut names = vec![("basename", segments.last().cloned().unwrap_or_default())];
        names.extend(
            path.file_name().filter(|_| !is_folder).map(|name| ("filename", name.to_string_lossy().into_owned())),
        );
        let mut own = Node::map();
        for (key, name) in names {
            own.set(&format!("{key}Normalized"), normalized(&name));
            own.set(key, name);
        }
        let key = if prefix.is_empty() { "path".to_owned() } else { format!("{prefix}.path") };
        let mut parameters = Node::map();
        if self.is_go() {
            own.set("path", segments.join("/"));
            own.set("segments", segments.into_iter().map(Node::from).collect::<Vec<_>>());
            *parameters.entry_at(&key) = own;
            return parameters;
        }
        parameters.set(&key, segments.join("/"));
        own.entries().for_each(|(name, value)| parameters.set(&format!("{key}.{name}"), value.clone()));
        segments.iter().enumerate().for_each(|(at, segment)| parameters.set(&format!("{key}[{at}]"), segment.as_str()));
        parameters
    }

    fn clusters(&self, settings: &Node) -> Result<Vec<Node>> {
        let mut secrets = self.support.labelled(SECRET, self.set.namespace(), CLUSTER_LABEL, "cluster")?;
        if secrets.is_empty() || settings.get("flatList").as_bool() == Some(true) {
            return Err(refusal("neither the input nor the state has the Secrets of Argo CD's clusters"));
        }
        let mut sets = Vec::new();
        secrets.retain(|secret| selects(settings.get("selector"), secret.at("metadata.labels")));
        for secret in secrets {
            let held = self.support.held(SECRET.kind, self.set.namespace(), secret.at("metadata.name").text())?;
            let Held::Data(data) = held else { return Err(refusal("the Secret of a cluster cannot be read")) };
            let (name, server) = (data.plain.get("name").text(), data.plain.get("server").text());
            if server.is_empty() {
                return Err(refusal("the Secret of a cluster cannot be read"));
            }
            let mut parameters = cluster(name, server, data.plain.get("project").text());
            for section in ["labels", "annotations"].into_iter().filter(|section| secret.get("metadata").has(section)) {
                parameters.entry("metadata").set(section, secret.get("metadata").get(section).clone());
            }
            sets.push(parameters);
        }
        let is_open = settings.get("selector").entries().all(|(_, rules)| rules.is_empty());
        if is_open && !sets.iter().any(|parameters| parameters.get("server").text() == OWN_SERVER) {
            sets.push(cluster("in-cluster", OWN_SERVER, ""));
        }
        Ok(sets.iter().map(|parameters| self.styled(parameters)).collect())
    }

    /// The second generator is rendered with each set of the first, whose parameters win.
    fn matrix(&self, generators: &[Node]) -> Result<Vec<Node>> {
        let [first, second] = generators else { return Err(refusal("a matrix needs two generators")) };
        let mut sets = Vec::new();
        for outer in self.parameters(first)? {
            let mut informed = second.clone();
            for (key, settings) in second.entries().filter(|(key, _)| *key != "selector") {
                let mut own = settings.clone();
                // These may read the second generator's own parameters, which are not there yet.
                let later = own.remove("values");
                own = self.render(&own, &outer)?;
                for (name, value) in later.iter().flat_map(Node::entries) {
                    let early = self.render(value, &outer).ok().filter(|early| !early.text().contains("<no value>"));
                    own.entry("values").set(name, early.unwrap_or_else(|| value.clone()));
                }
                informed.set(key, own);
            }
            for mut inner in self.parameters(&informed)? {
                if !self.is_go() && outer.entries().any(|(key, value)| inner.has(key) && inner.get(key) != value) {
                    return Err(refusal("the generators of a matrix give one parameter two values"));
                }
                values::overlay(&mut inner, outer.clone());
                sets.push(inner);
            }
        }
        Ok(sets)
    }

    /// The first generator says which sets there are, and the later ones override those with the same keys.
    fn merge(&self, settings: &Node) -> Result<Vec<Node>> {
        let key = |parameters: &Node| -> Vec<Node> {
            settings.get("mergeKeys").items().iter().map(|key| parameters.get(key.text()).clone()).collect()
        };
        let mut generators = settings.get("generators").items().iter();
        let mut sets = generators.next().map_or(Ok(Vec::new()), |first| self.parameters(first))?;
        for generator in generators {
            for later in self.parameters(generator)? {
                if let Some(same) = sets.iter_mut().find(|parameters| key(parameters) == key(&later)) {
                    values::overlay(same, later);
                }
            }
        }
        Ok(sets)
    }
}

fn cluster(name: &str, server: &str, project: &str) -> Node {
    Node::from_entries([
        ("name", name.into()),
        ("nameNormalized", normalized(name).into()),
        ("server", server.into()),
        ("project", project.into()),
    ])
}

fn normalized(name: &str) -> String {
    let plain = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    plain[..plain.len().min(253)].trim_matches(['-', '.']).to_owned()
}

/// Whether a label selector picks `labels`.
fn selects(selector: &Node, labels: &Node) -> bool {
    let meets = |rule: &Node| {
        let found = labels.get(rule.get("key").text());
        let is_among = rule.get("values").items().iter().any(|value| !found.is_null() && value.text() == found.text());
        match rule.get("operator").text() {
            "In" => is_among,
            "NotIn" => !is_among,
            "Exists" => !found.is_null(),
            _ => found.is_null(),
        }
    };
    selector.get("matchLabels").entries().all(|(key, value)| labels.has(key) && labels.get(key).text() == value.text())
        && selector.get("matchExpressions").items().iter().all(meets)
}
