//! `poolctl.yaml`: the releases of a repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use poolctl_base::diagnostic::{self, Diagnostic, Result, Severity};
use poolctl_base::source::Source;
use poolctl_base::yaml::{self, Node};
use poolctl_chart::HelmVersion;
use poolctl_planner::providers::Providers;

use crate::render::profile::catalog;
use crate::render::profile::model::Overrides;
use crate::render::profile::model::input::scalars::Count;
use crate::render::profile::model::input::{ALL, List, Table, items, section};
use crate::render::profile::model::reader::{At, Place, Reader};

use super::unrelated::UnrelatedRule;

section! {
    pub struct File {
        /// The format's version.
        "version" version: Count = ALL,
        /// The folder for rendered files.
        "output" output: String = ALL,
        /// The charts that resources name, by `NAME@VERSION`, each with its path.
        "charts" charts: Table<String> = ALL,
        /// Objects of charts that `generate` leaves out, as `Kind/name` with `*` for any text.
        "exclude" exclude: List<String> = ALL,
        /// What can make no machines, so that a change to it stops no gate.
        "unrelated" unrelated: List<Table<String>> = ALL,
        /// The version of Helm that deploys the releases.
        "helm" helm: Node = ALL,
        /// The versions of Cluster API and of its providers, by name.
        "providers" providers: Table<String> = ALL,
        /// What to render.
        "releases" releases: List<Entry> = ALL,
    }
}

section! {
    pub struct Entry {
        /// The release's name.
        "release" release: Node = ALL,
        /// Its namespace.
        "namespace" namespace: Node = ALL,
        /// Its profile.
        "profile" profile: Node = ALL,
        /// Its chart: a built-in one's name, or a path.
        "chart" chart: Node = ALL,
        /// Its values files, in order.
        "values" values: List<String> = ALL,
        /// A pattern for files that each hold a release, read after `values`.
        "each" each: String = ALL,
        /// A folder to build with kustomize, for every release in what comes out.
        "kustomize" kustomize: String = ALL,
        /// The kubeconfig context of its management cluster.
        "context" context: String = ALL,
        /// The version of Helm that deploys it.
        "helm" helm: Node = ALL,
        /// The values of Flux's variables.
        "vars" vars: Table<Node> = ALL,
    }
}

#[derive(Debug, Default)]
pub struct Config {
    pub output: String,
    pub charts: BTreeMap<String, String>,
    pub exclude: Vec<String>,
    pub unrelated: Vec<UnrelatedRule>,
    pub helm: Option<HelmVersion>,
    pub providers: Providers,
    pub entries: List<Entry>,
}

impl Entry {
    pub fn variables(&self) -> impl Iterator<Item = (&String, &Node)> {
        self.vars.iter().flat_map(|vars| vars.iter()).map(|(name, value)| (name, &value.value))
    }

    pub fn helm(&self) -> Option<HelmVersion> {
        yaml::go::print(self.helm.as_deref()?).parse().ok()
    }

    pub fn overrides(&self) -> Overrides {
        let node = |given: &Option<At<Node>>| given.as_deref().cloned().unwrap_or_default();
        Overrides {
            release: node(&self.release),
            namespace: node(&self.namespace),
            profile: node(&self.profile),
            ..Overrides::default()
        }
    }
}

pub fn parse(source: &Arc<Source>) -> Result<Config> {
    let mut warnings = Vec::new();
    let mut nodes =
        yaml::load(source, &mut warnings)?.into_iter().map(|document| document.node).filter(|node| !node.is_null());
    let root = nodes.next().ok_or_else(|| {
        Diagnostic::error(format!("{} is empty", source.name)).help("it needs `version: 1` and `releases`")
    })?;
    let mut reader = Reader::new(catalog::default(), false, &mut warnings);
    if let Some(second) = nodes.next() {
        reader.note(
            Diagnostic::error("expected one YAML document")
                .at(second.span())
                .help("list every release under `releases`"),
        );
    }
    let top = Place { key: String::new(), span: root.span() };
    let config = reader.read::<File>(&root, top.clone()).and_then(|file| {
        if let Some(version) = reader.require(&file.version, &top, "version").filter(|version| version.number != 1) {
            reader.note(
                version
                    .place
                    .error(format!("this poolctl reads version 1, not {}", version.number))
                    .help("upgrade poolctl"),
            );
        }
        let entries = reader.require(&file.releases, &top, "releases")?;
        entries.iter().for_each(|entry| check(entry, &mut reader));
        let mut providers = Providers::default();
        for (name, version) in file.providers.iter().flat_map(|stated| stated.iter()) {
            if let Err(why) = providers.state(name, version) {
                reader.note(version.place.error(why));
            }
        }
        Some(Config {
            providers,
            output: file.output.as_deref().cloned().unwrap_or("rendered".to_owned()),
            charts: file
                .charts
                .iter()
                .flat_map(|charts| charts.iter())
                .map(|(name, path)| (name.clone(), path.value.clone()))
                .collect(),
            exclude: items(&file.exclude).iter().map(|pattern| pattern.value.clone()).collect(),
            unrelated: items(&file.unrelated).iter().filter_map(|rule| unrelated_rule(rule, &mut reader)).collect(),
            helm: file.helm.as_ref().and_then(|given| check_helm(given, &mut reader)),
            entries: entries.value.clone(),
        })
    });
    let config = reader.finish(config);
    // A misspelt key here would render other values than were meant, or remove a release's file.
    let strictly = |found: Diagnostic| Diagnostic {
        severity: Severity::Error,
        message: found.message.replace(" is ignored", ""),
        ..found
    };
    let mut errors: Vec<Diagnostic> = warnings.into_iter().map(strictly).collect();
    errors.extend(config.as_ref().err().into_iter().flat_map(|error| error.0.clone()));
    diagnostic::none(errors).and(config)
}

fn unrelated_rule(rule: &At<Table<String>>, reader: &mut Reader<'_>) -> Option<UnrelatedRule> {
    let read = match Vec::from_iter(rule.iter())[..] {
        [(key, pattern)] => UnrelatedRule::new(key, pattern),
        _ => Err("each item has one of chart, group and path".to_owned()),
    };
    read.map_err(|problem| reader.note(rule.place.error(problem))).ok()
}

fn check_helm(given: &At<Node>, reader: &mut Reader<'_>) -> Option<HelmVersion> {
    yaml::go::print(given)
        .parse::<HelmVersion>()
        .map_err(|problem| reader.note(given.place.error(problem.to_string())))
        .ok()
}

fn check(entry: &At<Entry>, reader: &mut Reader<'_>) {
    if let Some(given) = &entry.helm {
        check_helm(given, reader);
    }
    if let (Some(release), Some(_)) = (&entry.release, &entry.each) {
        reader
            .note(release.place.error("files found by `each` name their own release").help("keep `release` or `each`"));
    }
    if let (Some(folder), Some(_)) = (&entry.kustomize, &entry.each) {
        reader.note(folder.place.error("an entry has either `kustomize` or `each`").help("make two entries of it"));
    }
    let empty =
        entry.release.is_none() && entry.each.is_none() && entry.kustomize.is_none() && items(&entry.values).is_empty();
    if empty && !reader.any_failed(&entry.place, &["each", "kustomize", "values"]) {
        reader.note(
            entry
                .place
                .error("this entry names nothing to render")
                .help("give it `release` and `values`, or `each`, or `kustomize`"),
        );
    }
}
