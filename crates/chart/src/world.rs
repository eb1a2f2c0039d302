//! What a render takes from outside the chart and its values: the release, the cluster, chance and the clock.

use std::cell::Cell;
use std::fmt;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::Span;
use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::edits::Replacement;
use super::gotemplate::{CallSite, Chance, Host, Map, Numbers, Value};
use super::{Document, HelmVersion, Reads};

/// The release to render, and the world that it is rendered for.
#[derive(Clone, Copy)]
pub struct Install<'a> {
    pub release: &'a str,
    pub namespace: &'a str,
    pub options: &'a Options,
    pub cluster: &'a dyn Cluster,
    pub chance: Chance,
    /// Whether to record which line of a template wrote what.
    pub trace: bool,
    pub replacement: Option<&'a Replacement>,
}

/// What the deployer of a release lets its templates see, and the flags of `helm template` that let them run.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The Helm to render as; 4.2 if none is named.
    pub helm: Option<HelmVersion>,
    /// Helm's default applies if it is empty.
    pub kube_version: String,
    pub api_versions: Vec<String>,
    /// Whether those two are a cluster's own, so that Helm's built-in API versions are not added.
    pub is_from_cluster: bool,
    pub is_upgrade: bool,
    /// `.Release.Revision`, if it is not 1.
    pub revision: Option<u32>,
    /// What takes the place of anything after `+` in the chart's version, as Flux puts a commit there.
    pub version_suffix: Option<String>,
    pub include_crds: bool,
    pub skip_schema_validation: bool,
}

/// What answers `lookup`.
pub trait Cluster: Sync {
    fn look_up(&self, query: &Query) -> Result<Answer>;
}

/// The arguments of a `lookup`. Without a name it asks for a list, and without a namespace for all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Query {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, namespace, name) = (text::brief(&self.kind), text::brief(&self.namespace), text::brief(&self.name));
        match (namespace.is_empty(), name.is_empty()) {
            (true, true) => write!(f, "every {kind}"),
            (false, true) => write!(f, "every {kind} in {namespace}"),
            (true, false) => write!(f, "{kind} {name}"),
            (false, false) => write!(f, "{kind} {namespace}/{name}"),
        }
    }
}

/// What the cluster says to a lookup.
#[derive(Clone, Debug)]
pub enum Answer {
    /// The object, or a list object with `items`.
    Found(Node),
    Absent,
    /// Nobody knows. The template gets nothing, as under `helm template`.
    Unanswered,
}

/// What the templates asked of the world, each thing once.
#[derive(Clone, Default)]
pub struct Calls {
    pub unanswered: Vec<Unanswered>,
    pub draws: Vec<Draw>,
    pub reads: Reads,
}

/// A lookup that nobody could answer.
#[derive(Clone)]
pub struct Unanswered {
    pub query: Query,
    pub span: Span,
    /// The template that was being rendered, and the action in it that led to the lookup.
    template: String,
    pub start: Span,
}

impl Unanswered {
    /// Whether an answer could show in a document of a traced render: its template writes some of it after the lookup.
    pub fn can_reach(&self, document: &Document) -> bool {
        let is_later =
            |writer: &Span| writer.source.name != self.start.source.name || writer.mark.end > self.start.mark.start;
        let written = document.range.start..document.range.start + document.text().trim_end().len();
        document.path() == self.template && document.printed.writers_of(written).any(is_later)
    }
}

/// A call for chance or the clock.
#[derive(Clone)]
pub struct Draw {
    pub function: &'static str,
    pub span: Span,
    /// The template that was being rendered, as `# Source:` names it.
    pub template: String,
}

/// Answers the templates' calls to the world, and keeps a record of them.
pub(super) struct Recorder<'a, 'n> {
    pub cluster: &'a dyn Cluster,
    pub calls: &'a mut Calls,
    /// The template that is being rendered.
    pub running: &'a Cell<&'n str>,
    /// Gives the limit that the render would pass, if any. It is taken when it is first needed.
    pub rehearsal: Option<&'a dyn Fn() -> Option<String>>,
}

impl Host for Recorder<'_, '_> {
    fn lookup(&mut self, query: &Query, site: &CallSite) -> std::result::Result<Value, String> {
        match self.cluster.look_up(query).map_err(|error| error.to_string())? {
            Answer::Found(object) => return Ok(Value::from_node(&object, Numbers::Int64)),
            Answer::Absent => {}
            Answer::Unanswered => {
                let template = self.running.get().to_owned();
                if !self.calls.unanswered.iter().any(|known| known.query == *query && known.template == template) {
                    let start = site.callers.last().unwrap_or(&site.span).clone();
                    self.calls.unanswered.push(Unanswered {
                        query: query.clone(),
                        span: site.span.clone(),
                        template,
                        start,
                    });
                }
            }
        }
        Ok(Map::new().into())
    }

    fn before_slow_call(&mut self) -> std::result::Result<(), String> {
        self.rehearsal.take().and_then(|rehearse| rehearse()).map_or(Ok(()), Err)
    }

    fn chance(&mut self, function: &'static str, site: &CallSite) {
        let template = self.running.get();
        let is_this = |draw: &Draw| {
            draw.template == template
                && draw.span.mark == site.span.mark
                && draw.span.source.name == site.span.source.name
        };
        if !self.calls.draws.iter().any(is_this) {
            self.calls.draws.push(Draw { function, span: site.span.clone(), template: template.to_owned() });
        }
    }
}
