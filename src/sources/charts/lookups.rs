//! Answers to a chart's `lookup`: from the cluster, from saved state, or from what is known without either.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_chart::{Answer, Cluster, Query};
use poolctl_planner::k8s::{GroupKind, INSTANCE_TYPE, Object, Objects, SECRET, api_group, instance_types, sealed};

use crate::sources::live::StateSource;
use crate::values;

/// What answers the lookups of charts in one management cluster.
pub struct Lookups<'a> {
    source: StateSource,
    /// The objects that have been read from it already; without them, those of its files.
    known: Option<&'a Objects>,
    /// The server's answer for each path. A plan renders many times, and asks once.
    fetched: Mutex<HashMap<String, Option<Node>>>,
}

impl Cluster for Lookups<'_> {
    fn look_up(&self, query: &Query) -> Result<Answer> {
        let kind = GroupKind::new(api_group(&query.api_version), &query.kind);
        let known = self.known.map_or_else(|| self.source.saved(), Ok)?;
        if let Some(lookups) = &self.source.lookups {
            let mut lookups = lookups.lock().unwrap_or_else(PoisonError::into_inner);
            let answer = lookups.entry(query.clone()).or_insert(Answer::Unanswered);
            if !matches!(answer, Answer::Unanswered) {
                return Ok(answer.clone());
            }
        }
        if (!self.source.live || !self.source.files.is_empty())
            && let Some(object) = known.find(kind, &query.namespace, &query.name)
        {
            return Ok(if is_whole(object) { Answer::Found(object.data().clone()) } else { Answer::Unanswered });
        }
        if self.source.live {
            return Ok(self.ask(query)?.map_or(Answer::Absent, Answer::Found));
        }
        if kind == INSTANCE_TYPE
            && let Some(stock) = stock_instance_type(query)
        {
            return Ok(Answer::Found(stock));
        }
        Ok(Self::saved(known, kind, query))
    }
}

impl<'a> Lookups<'a> {
    pub fn of(source: &StateSource) -> Self {
        Self { source: source.clone(), known: None, fetched: Mutex::default() }
    }

    /// `known` is what was read from `source`.
    pub fn new(source: &StateSource, known: &'a Objects) -> Self {
        Self { known: Some(known), ..Self::of(source) }
    }

    pub fn is_live(&self) -> bool {
        self.source.live
    }

    /// Whether the live cluster serves `GROUP/VERSION` or `GROUP/VERSION/KIND`.
    pub fn serves(&self, api: &str) -> Result<Option<bool>> {
        if !self.source.live {
            return Ok(None);
        }
        let mut steps: Vec<&str> = api.split('/').collect();
        let kind = steps.pop_if(|last| last.starts_with(char::is_uppercase));
        let Ok(steps) = steps.into_iter().map(segment).collect::<Result<Vec<_>>>() else { return Ok(Some(false)) };
        let served = match &steps[..] {
            [version] => self.fetch(&format!("/api/{version}"))?,
            [group, version] => self.fetch(&format!("/apis/{group}/{version}"))?,
            _ => None,
        };
        let has_kind = |served: &Node| {
            kind.is_none_or(|kind| served.get("resources").items().iter().any(|one| one.get("kind").text() == kind))
        };
        Ok(Some(served.as_ref().is_some_and(has_kind)))
    }

    /// The live cluster's version of Kubernetes.
    pub fn kube_version(&self) -> Result<Option<String>> {
        let answer = if self.source.live { self.fetch("/version")? } else { None };
        Ok(answer.and_then(|answer| answer.get("gitVersion").as_str().map(str::to_owned)))
    }

    /// The revision that an upgrade of a live release gets, if its records can be read.
    pub fn next_revision(&self, namespace: &str, release: &str) -> Option<u32> {
        let (namespace, release) = (segment(namespace).ok()?, segment(release).ok()?);
        let path = format!("/api/v1/namespaces/{namespace}/secrets?labelSelector=owner%3Dhelm,name%3D{release}");
        let records = self.source.live.then(|| self.fetch(&path))?.ok()??;
        let revision = |record: &Node| record.at("metadata.labels.version").text().parse::<u32>().ok();
        records.get("items").items().iter().filter_map(revision).max()?.checked_add(1)
    }

    /// State that holds no object of a kind says nothing about that kind.
    fn saved(known: &Objects, kind: GroupKind<'_>, query: &Query) -> Answer {
        let is_near =
            |object: &Object| query.namespace.is_empty() || object.namespace_or(&query.namespace) == query.namespace;
        let mut objects: Vec<&Object> = known.iter().filter(|object| object.is(kind) && is_near(object)).collect();
        if objects.is_empty() {
            return Answer::Unanswered;
        }
        if !query.name.is_empty() {
            return Answer::Absent;
        }
        if !objects.iter().all(|object| is_whole(object)) {
            return Answer::Unanswered;
        }
        objects.sort_by_cached_key(|object| format!("{}/{}", object.namespace, object.name));
        let items: Vec<Node> = objects.into_iter().map(|object| object.data().clone()).collect();
        Answer::Found(Node::from_entries([
            ("apiVersion", query.api_version.as_str().into()),
            ("items", items.into()),
            ("kind", format!("{}List", query.kind).into()),
            ("metadata", Node::map()),
        ]))
    }

    /// Asks the server by the same paths as Helm, so that the answer has the same version and fields.
    fn ask(&self, query: &Query) -> Result<Option<Node>> {
        let base = match query.api_version.split_once('/') {
            Some((group, version)) => format!("/apis/{}/{}", segment(group)?, segment(version)?),
            None => format!("/api/{}", segment(&query.api_version)?),
        };
        let Some(served) = self.fetch(&base)? else {
            let problem = format!("the cluster does not serve {}", text::brief(&query.api_version));
            return Err(Diagnostic::error(problem).into());
        };
        let is_wanted = |one: &&Node| one.get("kind").text() == query.kind && !one.get("name").text().contains('/');
        let Some(resource) = served.get("resources").items().iter().find(is_wanted) else { return Ok(None) };
        let mut path = base;
        if resource.get("namespaced").as_bool() == Some(true) && !query.namespace.is_empty() {
            path += &format!("/namespaces/{}", segment(&query.namespace)?);
        }
        path += &format!("/{}", segment(resource.get("name").text())?);
        if !query.name.is_empty() {
            return self.fetch(&format!("{path}/{}", segment(&query.name)?));
        }
        let Some(mut list) = self.fetch(&path)? else { return Ok(None) };
        // A list of a built-in kind names the kind once, and Helm's client repeats it in each item.
        let identity = [("apiVersion", query.api_version.as_str().into()), ("kind", query.kind.as_str().into())];
        let identity = Node::from_entries(identity);
        let mut items = list.get("items").items().to_vec();
        items.iter_mut().for_each(|item| values::fill_defaults(item, &identity));
        list.set("items", items);
        Ok(Some(list))
    }

    fn fetch(&self, path: &str) -> Result<Option<Node>> {
        let known = || self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = known().get(path) {
            return Ok(answer.clone());
        }
        let answer = self.source.kubectl.raw(path)?;
        known().insert(path.to_owned(), answer.clone());
        Ok(answer)
    }
}

/// `poolctl state` keeps digests in place of secrets, and earlier versions kept a Secret's keys alone.
fn is_whole(object: &Object) -> bool {
    let data = object.at("data");
    let is_blanked = object.is(SECRET) && !data.is_empty() && data.entries().all(|(_, value)| value.text().is_empty());
    !is_blanked && !sealed::has_sealed(object.data())
}

/// One step of a path on the server. A template chooses the text, so it must not be able to add steps or a query.
fn segment(name: &str) -> Result<String> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        return Err(
            Diagnostic::error(format!("\"{}\" is not a name that a cluster can hold", text::brief(name))).into()
        );
    }
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    Ok(utf8_percent_encode(name, ESCAPED).to_string())
}

/// The size of one of the instance types that Cozystack installs, which is all that its charts read.
fn stock_instance_type(query: &Query) -> Option<Node> {
    let (cpus, memory) = instance_types::find(&query.name)?;
    let mut object = Node::map();
    object.set("apiVersion", query.api_version.as_str());
    object.set("kind", query.kind.as_str());
    *object.entry_at("metadata.name") = query.name.as_str().into();
    *object.entry_at("spec.cpu.guest") = i64::from(cpus).into();
    *object.entry_at("spec.memory.guest") = memory.into();
    Some(object)
}
