//! Rendering a chart again, with stand-ins for its secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use poolctl_base::diagnostic::{Error, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{FieldPath, Node, Segment, go};
use poolctl_chart::{Answer, Chart, Cluster, Install, Options, Output, Query};
use poolctl_planner::k8s::{GroupKind, SECRET, api_group, keys};
use poolctl_planner::secrets::Secrets;

use super::stand_ins::Likeness;
use crate::values;

/// The most renders that one search may take. One is enough unless the chart refuses a stand-in.
const MOST_RENDERS: usize = 40;

/// A cluster that keeps its answers, so that the secrets among them are known and no trial asks again.
pub struct Remembering<'a> {
    cluster: &'a dyn Cluster,
    answers: Mutex<BTreeMap<Query, Result<Answer>>>,
}

impl<'a> Remembering<'a> {
    pub fn new(cluster: &'a dyn Cluster) -> Self {
        Self { cluster, answers: Mutex::default() }
    }
}

impl Cluster for Remembering<'_> {
    fn look_up(&self, query: &Query) -> Result<Answer> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        answers.entry(query.clone()).or_insert_with(|| self.cluster.look_up(query)).clone()
    }
}

/// All that a render was given: its values, and the answers to its lookups.
#[derive(Clone)]
pub struct Inputs {
    values: Node,
    answers: BTreeMap<Query, Result<Answer>>,
}

impl Cluster for Inputs {
    fn look_up(&self, query: &Query) -> Result<Answer> {
        self.answers.get(query).cloned().unwrap_or(Ok(Answer::Absent))
    }
}

impl Inputs {
    pub fn new(chart: &Chart, given: &Node, options: &Options, cluster: Remembering<'_>) -> Self {
        let mut values = given.clone();
        values::fill_defaults(&mut values, &chart.values(given, options.helm).unwrap_or_default());
        Self { values, answers: cluster.answers.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }

    /// Calls `visit` with each secret, and with whether it is a Secret's base64.
    fn each_secret(&mut self, visit: &mut dyn FnMut(&mut Node, bool)) {
        let mut paths = Secrets::by_names_and_looks().find(&FieldPath::default(), &self.values);
        paths.extend(
            self.values.descendants().into_iter().filter(|(_, node)| is_from_a_secret(node)).map(|(path, _)| path),
        );
        visit_at(&mut self.values, paths, &mut |_, secret| visit(secret, false));
        for (query, answer) in &mut self.answers {
            let Ok(Answer::Found(found)) = answer else { continue };
            let kind = GroupKind::new(api_group(&query.api_version), &query.kind);
            let objects = match query.name.is_empty() {
                true => found.select("items.*"),
                false => vec![(FieldPath::default(), &*found)],
            };
            let mut paths = Vec::new();
            for (root, object) in objects {
                paths.extend(secrets_of(kind, object).iter().map(|path| root.join(path)));
            }
            visit_at(found, paths, &mut |path, secret| {
                visit(secret, kind == SECRET && path.parent_key() == Some("data"))
            });
        }
    }

    /// The text of each secret.
    pub fn secrets(&self) -> BTreeSet<String> {
        let mut secrets = Vec::new();
        self.clone().each_secret(&mut |secret, _| secrets.push(go::print(secret)));
        secrets.into_iter().collect()
    }

    /// The values and answers, less the secrets.
    pub fn public(&self) -> Vec<Node> {
        let mut public = self.clone();
        public.each_secret(&mut |secret, _| *secret = Node::default());
        let found = public.answers.into_values().filter_map(|answer| match answer {
            Ok(Answer::Found(object)) => Some(object),
            _ => None,
        });
        found.chain([public.values]).collect()
    }

    /// Renders with stand-ins until each secret has been replaced in a render that `compare` can use, and says whether
    /// that was achieved.
    pub fn try_stand_ins(
        &self,
        chart: &Chart,
        install: &Install<'_>,
        compare: &mut dyn FnMut(Result<Output>) -> bool,
    ) -> bool {
        let secrets = Vec::from_iter(self.secrets());
        let (mut waiting, mut renders_left, mut is_complete) = (vec![secrets.as_slice()], MOST_RENDERS, true);
        while let Some(chosen) = waiting.pop() {
            // Only a secret that the chart is particular about gets a stand-in that is more like it.
            let likenesses = &Likeness::LEAST_FIRST[..if chosen.len() > 1 { 1 } else { Likeness::LEAST_FIRST.len() }];
            let mut is_compared = false;
            for &likeness in likenesses {
                let Some(other) = self.with_stand_ins(chosen, likeness) else { continue };
                let rendered = chart.render(&other.values, &Install { cluster: &other, ..*install });
                if renders_left == 0 || rendered.as_ref().is_err_and(is_past_a_limit) {
                    return false;
                }
                renders_left -= 1;
                is_compared = compare(rendered);
                if is_compared {
                    break;
                }
            }
            match (is_compared, chosen.split_at(chosen.len() / 2)) {
                (true, _) => {}
                (false, ([], _)) => is_complete = false,
                (false, (first, second)) => waiting.extend([first, second]),
            }
        }
        is_complete
    }

    /// `chosen` is in order. There are no such inputs if one of them would be its own stand-in.
    fn with_stand_ins(&self, chosen: &[String], likeness: Likeness) -> Option<Self> {
        let (mut other, mut all_differ) = (self.clone(), true);
        other.each_secret(&mut |secret, is_encoded| {
            if chosen.binary_search(&go::print(secret)).is_ok() {
                let stand_in = if is_encoded { likeness.encoded_stand_in(secret) } else { likeness.stand_in(secret) };
                all_differ &= stand_in != *secret;
                *secret = stand_in;
            }
        });
        all_differ.then_some(other)
    }
}

/// Such a render has taken as long as any may, and is not to be repeated.
pub fn is_past_a_limit(error: &Error) -> bool {
    error.0.iter().any(|found| {
        let is_the_charts_own = found
            .span
            .as_ref()
            .is_some_and(|span| ["fail", "required"].iter().any(|name| span.text().starts_with(name)));
        found.message.contains("the limit of") && !is_the_charts_own
    })
}

fn visit_at(tree: &mut Node, mut paths: Vec<FieldPath>, visit: &mut dyn FnMut(&FieldPath, &mut Node)) {
    paths.sort_by_cached_key(FieldPath::to_string);
    paths.dedup();
    for path in &paths {
        if let Some(secret) = path.entry(tree) {
            visit(path, secret);
        }
    }
}

fn is_from_a_secret(node: &Node) -> bool {
    // A switch has too few values to be kept secret.
    let is_a_switch = node.as_bool().is_some() || matches!(node.as_str(), Some("" | "true" | "false"));
    let is_a_value = !node.is_collection() && !node.is_null() && !is_a_switch;
    is_a_value && node.origin.as_ref().is_some_and(|origin| origin.source.kind == SourceKind::Secret)
}

fn secrets_of(kind: GroupKind<'_>, object: &Node) -> Vec<FieldPath> {
    let secrets =
        if kind.group.is_empty() && kind != SECRET { Secrets::by_names_and_looks() } else { Secrets::of(kind) };
    let mut paths = secrets.find(&FieldPath::default(), object);
    if kind == SECRET && object.at("metadata.annotations").has(keys::LAST_APPLIED) {
        paths.push(FieldPath::of("metadata.annotations").with(Segment::Key(keys::LAST_APPLIED.to_owned())));
    }
    paths
}
