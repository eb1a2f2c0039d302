//! The state of the management cluster, from files or through kubectl.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::progress::Progress;
use poolctl_base::source::{Source, SourceKind};
use poolctl_chart::{Answer, Cluster, Query};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Object, Objects};
use poolctl_planner::providers::Providers;

use super::charts::Lookups;
use super::disk::{self, Disk};
use super::kubectl::Kubectl;
use super::lookup::Backlog;
use super::needs::Needs;

/// Where state comes from. With no files and no cluster, nothing is known.
#[derive(Clone, Debug, Default)]
pub struct StateSource {
    /// Files of objects, or folders of such files.
    pub files: Vec<PathBuf>,
    /// Whether to ask the cluster.
    pub live: bool,
    pub kubectl: Kubectl,
    /// The workload clusters whose pods and volumes a plan looks at.
    pub workloads: Vec<Kubectl>,
    pub progress: Progress,
    /// The versions that the user has stated.
    pub providers: Providers,
    /// If there is one, a resource's references are left in it, and the cluster is not asked for them.
    pub backlog: Option<Arc<Backlog>>,
    /// The objects of `files`, which may be pipes and so are read once. Copies share them.
    saved: Arc<OnceLock<Result<Saved>>>,
    /// In place of the files and the cluster: objects that were read before, by their namespace.
    known: Option<Arc<HashMap<String, Vec<Object>>>>,
    /// If those were read from a live cluster: each lookup that a chart has made since, and the answer if there is one.
    pub(super) lookups: Option<Arc<Mutex<HashMap<Query, Answer>>>>,
}

#[derive(Debug)]
struct Saved {
    objects: Objects,
    /// The files have no document at all, not even an empty list.
    is_blank: bool,
}

impl StateSource {
    pub fn new(files: Vec<PathBuf>, live: bool, kubectl: Kubectl, progress: Progress) -> Self {
        Self { files, live, kubectl, progress, ..Self::default() }
    }

    /// A source that answers from `state`, which was read from this one, and that never waits for the cluster.
    /// It can also answer the lookups that charts have put to `earlier`.
    pub fn remembering(&self, state: &State, earlier: Option<&Self>) -> Self {
        let asked = earlier.and_then(|earlier| earlier.lookups.as_ref());
        let asked = asked.map(|asked| asked.lock().unwrap_or_else(PoisonError::into_inner).clone()).unwrap_or_default();
        let cluster = Lookups::of(self);
        let answer = |query: Query| (query.clone(), cluster.look_up(&query).unwrap_or(Answer::Unanswered));
        let mut by_namespace: HashMap<String, Vec<Object>> = HashMap::new();
        for object in state.objects.iter() {
            by_namespace.entry(object.namespace.clone()).or_default().push(object.clone());
        }
        let saved = Ok(Saved { objects: state.objects.clone(), is_blank: state.is_blank });
        Self {
            saved: Arc::new(saved.into()),
            known: Some(Arc::new(by_namespace)),
            lookups: self.live.then(|| Arc::new(Mutex::new(asked.into_keys().map(answer).collect()))),
            providers: state.providers.clone(),
            ..Self::default()
        }
    }

    /// The same source for a release that names its own `context`.
    pub fn in_context(&self, context: &Option<String>) -> Self {
        let mut source = self.clone();
        source.kubectl.context = context.clone().or(source.kubectl.context);
        source
    }

    pub fn saved(&self) -> Result<&Objects> {
        Ok(&self.read_files()?.objects)
    }

    fn read_files(&self) -> Result<&Saved> {
        let read = || {
            let sources = diagnostic::all(self.files.iter().map(|path| saved(path)))?.concat();
            let objects = Objects::new(diagnostic::all(sources.iter().map(k8s::objects))?.concat());
            Ok(Saved { objects, is_blank: sources.iter().all(|source| k8s::is_blank(source)) })
        };
        self.saved.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    pub fn is_given(&self) -> bool {
        self.live || !self.files.is_empty() || self.known.is_some()
    }

    /// The files that it is read from.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().flat_map(|path| disk::walk(path).unwrap_or_default()).collect()
    }

    /// The same source, with nothing remembered of its files, and without a progress meter.
    pub fn unread(&self) -> Self {
        Self { progress: Progress::default(), saved: Arc::default(), known: None, ..self.clone() }
    }

    /// The moment that the state is of: now, or when its newest file was written.
    pub fn time(&self) -> SystemTime {
        let written = self.paths().iter().filter_map(|file| file.metadata().ok()?.modified().ok()).max();
        match written {
            Some(time) if !self.live => time.min(SystemTime::now()),
            _ => SystemTime::now(),
        }
    }

    /// Fails unless there is state, which `flag` needs.
    pub fn require(&self, flag: &str) -> Result<()> {
        if self.is_given() {
            return Ok(());
        }
        Err(Diagnostic::error(format!("{flag} needs the cluster's state")).help("pass --live, or --state FILE").into())
    }

    /// The state that was asked for; an unknown one if none was.
    pub fn read(&self, needs: impl FnOnce() -> Needs) -> Result<State> {
        if let Some(known) = &self.known {
            let needs = needs();
            let namespaces: BTreeSet<&str> = needs.namespaces().chain([""]).collect();
            let mut state =
                State::new(namespaces.into_iter().filter_map(|one| known.get(one)).flatten().cloned().collect());
            state.providers = self.providers.clone();
            return Ok(state);
        }
        let mut objects = if self.live { needs().fetch(self)? } else { Vec::new() };
        objects.extend(self.saved()?.iter().cloned());
        let mut state = State::new(objects);
        state.is_blank = self.is_given() && !self.live && self.read_files()?.is_blank;
        state.time = self.is_given().then(SystemTime::now);
        state.providers = self.providers.clone();
        state.providers.detect(&state.objects);
        Ok(state)
    }
}

/// A state file, or the YAML and JSON files in a folder.
fn saved(path: &Path) -> Result<Vec<Arc<Source>>> {
    let mut files = disk::walk(path)?;
    files.retain(|file| file == path || disk::is_manifest(file));
    let sources = diagnostic::all(files.iter().map(|file| Disk::Working.source(file, SourceKind::Objects)))?;
    // kubectl prints an empty list for an empty cluster, and nothing at all when it fails.
    if sources.iter().all(|source| source.text.trim().is_empty()) {
        let error = Diagnostic::error(format!("the state in {} is empty", disk::name(path)));
        return Err(error.help("the command that wrote it may have failed").into());
    }
    Ok(sources)
}
