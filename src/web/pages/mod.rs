//! One file for each page. Each turns an operation's result into what its template shows.

pub mod cluster;
pub mod edit;
pub mod fleet;
pub mod group;
mod plan;
mod pool;
pub mod sync;

use std::time::{Duration, SystemTime};

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::limits;
use serde::Serialize;

use super::App;
use super::http::{self, Reply, Request};
use super::store::Reading;
use crate::ops::overview::Cluster;
use crate::report;

/// A live cluster that was last read longer ago than this is not answering, even if kubectl has not said so.
const SILENCE: Duration = Duration::from_secs(90);

/// One request, and what is known as it is answered.
pub struct Visit<'a> {
    pub app: &'a App,
    pub request: &'a Request,
    pub reading: Reading,
}

/// How new the state is.
#[derive(Serialize)]
struct Freshness {
    is_live: bool,
    /// Of the oldest context; none if nothing has been read.
    age: Option<String>,
    is_lost: bool,
    errors: Vec<String>,
}

/// Errors or warnings as the terminal shows them, each with its line of the file.
fn quoted(found: &[Diagnostic]) -> Vec<String> {
    let plain = |found: &Diagnostic| anstream::adapter::strip_str(&report::diagnostics::show(found)).to_string();
    let unique: indexmap::IndexSet<String> = found.iter().take(limits::MESSAGES).map(plain).collect();
    unique.into_iter().collect()
}

impl Visit<'_> {
    /// The template `name`, with `own` and with what every page has.
    fn page(&self, name: &str, own: Value) -> Reply {
        let config_errors = self.reading.config_error.as_ref().map(|error| quoted(&error.0));
        let shared =
            context! { state => Serde(self.freshness()), config_errors => Serde(config_errors), page => name, ..own };
        self.app.templates.render(name, shared)
    }

    /// A page of `cluster`.
    fn page_of(&self, cluster: &Cluster, name: &str, own: Value) -> Reply {
        let about = context! {
            name => cluster.name.as_str(),
            namespace => cluster.namespace.as_str(),
            context => Serde(&cluster.context),
            path => self.path_of(cluster),
            errors => Serde(cluster.error.as_ref().map(|error| quoted(&error.0))),
            can_edit => !self.app.setup.is_read_only && self.reading.config_error.is_none() && cluster.editable().is_ok(),
            can_sync => self.app.setup.workload_of(cluster, &self.reading.overview).is_some(),
        };
        self.page(name, context! { cluster => about, done => self.request.query.get("done"), ..own })
    }

    fn path_of(&self, cluster: &Cluster) -> String {
        format!("{}/clusters/{}", self.app.access.root(), http::encode(&cluster.id))
    }

    fn freshness(&self) -> Option<Freshness> {
        let source = &self.app.setup.input.state;
        if !source.is_given() {
            return None;
        }
        let oldest = self.reading.sightings.values().map(|sighting| sighting.time).min();
        let age = oldest.map(|time| SystemTime::now().duration_since(time).unwrap_or_default());
        let mut errors = Vec::new();
        for (context, error) in &self.reading.state_errors {
            errors.push(context.as_ref().map_or(error.to_string(), |context| format!("{context}: {error}")));
        }
        let is_silent = source.live && age.is_some_and(|age| age > SILENCE);
        Some(Freshness {
            is_live: source.live,
            age: age.map(report::status::age),
            is_lost: is_silent || !errors.is_empty(),
            errors,
        })
    }

    fn notice(&self, status: StatusCode, title: &str, words: &str, found: &[Diagnostic]) -> Reply {
        self.page("notice.html", context! { title, words, details => Serde(quoted(found)) }).with_status(status)
    }

    pub fn not_found(&self, words: &str) -> Reply {
        self.notice(StatusCode::NOT_FOUND, "Not found", words, &[])
    }

    pub fn read_only(&self) -> Reply {
        self.notice(
            StatusCode::FORBIDDEN,
            "Read only",
            "poolctl was started with --read-only, so it changes nothing.",
            &[],
        )
    }
}
