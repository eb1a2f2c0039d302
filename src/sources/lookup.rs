//! Looking up one object in the cluster's state, before the rest of that is read.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use poolctl_base::diagnostic::Result;
use poolctl_base::progress::Progress;
use poolctl_planner::k8s::{GroupKind, Object, ObjectKey, Objects};

use super::kubectl;
use super::live::StateSource;

#[derive(Default)]
pub struct Lookup {
    source: StateSource,
    /// What the cluster has said of each kind and name.
    asked: Mutex<HashMap<ObjectKey, Asked>>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Found(Object),
    /// It is in a state file, which may have left a Secret's values out.
    Saved(Object),
    /// The cluster says that there is none.
    Absent,
    Unseen,
}

#[derive(Default)]
struct Asked {
    by_namespace: HashMap<String, Answer>,
    everywhere: Everywhere,
}

/// What came of asking for all namespaces at once.
#[derive(Default, PartialEq, Eq)]
enum Everywhere {
    #[default]
    NotAsked,
    Answered,
    Refused,
}

/// The lookups of each management cluster of a fleet. Both sides of a plan share them.
pub struct PerContext {
    source: StateSource,
    lookups: Mutex<HashMap<Option<String>, Arc<Lookup>>>,
}

/// The lookups of a caller that may not wait for a live cluster, each with its last answer, by context.
#[derive(Debug, Default)]
pub struct Backlog(Mutex<HashMap<Option<String>, HashMap<ObjectKey, Answer>>>);

impl Backlog {
    fn with<T>(&self, source: &StateSource, work: impl FnOnce(&mut HashMap<ObjectKey, Answer>) -> T) -> T {
        let mut by_context = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(by_context.entry(source.kubectl.context.clone()).or_default())
    }
}

/// Asks the cluster of `source` for each object in its backlog, and tells whether there were any.
pub fn catch_up(source: &StateSource) -> bool {
    let Some(backlog) = &source.backlog else { return false };
    let keys: Vec<ObjectKey> = backlog.with(source, |answers| answers.keys().cloned().collect());
    let lookup = Lookup { source: source.clone(), asked: Mutex::default() };
    for key in &keys {
        // A cluster that has fallen silent keeps what it last said.
        if let Ok(answer @ (Answer::Found(_) | Answer::Absent)) =
            lookup.ask(key.group_kind(), &key.namespace, &key.name)
        {
            backlog.with(source, |answers| answers.insert(key.clone(), answer));
        }
    }
    !keys.is_empty()
}

impl PerContext {
    pub fn new(source: &StateSource) -> Self {
        Self { source: source.clone(), lookups: Mutex::default() }
    }

    pub fn of(&self, context: &Option<String>) -> Arc<Lookup> {
        let mut lookups = self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || Arc::new(Lookup { source: self.source.in_context(context), asked: Mutex::default() });
        lookups.entry(context.clone()).or_insert_with(fresh).clone()
    }
}

impl Lookup {
    pub fn progress(&self) -> &Progress {
        &self.source.progress
    }

    pub fn saved(&self) -> Result<&Objects> {
        self.source.saved()
    }

    /// A cluster that won't say, as RBAC may well forbid it, leaves the object unseen.
    pub fn find(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Result<Answer> {
        let saved = self.source.saved()?.find(kind, namespace, name).cloned();
        let live = if !self.source.live || namespace.is_empty() {
            Answer::Unseen
        } else if let Some(backlog) = &self.source.backlog {
            let key = kind.key(namespace, name);
            backlog.with(&self.source, |answers| answers.entry(key).or_insert(Answer::Unseen).clone())
        } else {
            self.ask(kind, namespace, name)?
        };
        Ok(match (live, saved) {
            (Answer::Found(object), _) => Answer::Found(object),
            (_, Some(object)) => Answer::Saved(object),
            (answer, None) => answer,
        })
    }

    fn ask(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Result<Answer> {
        let resource = kubectl::resource(kind.kind, kind.group)?;
        // The lock is held through the call, so that only one kubectl at a time asks the user to log in.
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = asked.entry(kind.key("", name)).or_default();
        if let Some(answer) = asked.by_namespace.get(namespace) {
            return Ok(answer.clone());
        }
        // A name that is wanted in a second namespace is likely wanted in all, as Cozystack's Secret is.
        if !asked.by_namespace.is_empty() && asked.everywhere == Everywhere::NotAsked {
            asked.everywhere = Everywhere::Refused;
            if let Ok(objects) = self.source.kubectl.named_anywhere(&resource, name) {
                asked.everywhere = Everywhere::Answered;
                asked
                    .by_namespace
                    .extend(objects.into_iter().map(|object| (object.namespace.clone(), Answer::Found(object))));
            }
        }
        if asked.everywhere == Everywhere::Answered {
            return Ok(asked.by_namespace.get(namespace).cloned().unwrap_or(Answer::Absent));
        }
        let answer = match self.source.kubectl.get(namespace, &resource, &[name.to_owned()]) {
            Ok(objects) => objects.into_iter().find(|object| object.is(kind)).map_or(Answer::Absent, Answer::Found),
            Err(_) => Answer::Unseen,
        };
        asked.by_namespace.insert(namespace.to_owned(), answer.clone());
        Ok(answer)
    }
}
