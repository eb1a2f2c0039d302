//! One file for each page. Each turns an operation's result into what its template shows.

pub mod cluster;
pub mod edit;
pub mod fleet;
pub mod group;
mod health;
mod plan;
mod pool;
pub mod sync;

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
    lost: Vec<Lost>,
    is_all_lost: bool,
}

/// A management cluster that does not answer, or a saved state that cannot be read.
#[derive(Serialize)]
struct Lost {
    context: Option<String>,
    /// Of what is shown of it; none if nothing has been read.
    age: Option<String>,
    errors: Vec<String>,
}

/// Errors or warnings as the terminal shows them, each with its line of the file.
fn quoted(found: &[Diagnostic]) -> Vec<String> {
    let plain = |found: &Diagnostic| anstream::adapter::strip_str(&report::diagnostics::show(found)).to_string();
    let unique: indexmap::IndexSet<String> = found.iter().take(limits::MESSAGES).map(plain).collect();
    unique.into_iter().collect()
}

impl Visit<'_> {
    /// The template `name`, with `own` and with what every page has. A page of one cluster tells only of its state.
    fn page(&self, name: &str, cluster: Option<&Cluster>, own: Value) -> Reply {
        let config_errors = self.reading.config_error.as_ref().map(|error| quoted(&error.0));
        let shared = context! { state => Serde(self.freshness(cluster)), config_errors => Serde(config_errors), page => name, ..own };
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
        self.page(name, Some(cluster), context! { cluster => about, done => self.request.query.get("done"), ..own })
    }

    fn path_of(&self, cluster: &Cluster) -> String {
        format!("{}/clusters/{}", self.app.access.root(), http::encode(&cluster.id))
    }

    fn freshness(&self, cluster: Option<&Cluster>) -> Option<Freshness> {
        let source = &self.app.setup.input.state;
        let all = self.reading.connections.iter();
        let shown: Vec<_> = all.filter(|(context, _)| cluster.is_none_or(|one| one.context == **context)).collect();
        let mut lost = Vec::new();
        for (context, connection) in shown.iter().filter(|(_, connection)| connection.is_lost()) {
            let errors = connection.error.as_ref().map(|error| quoted(&error.0)).unwrap_or_default();
            lost.push(Lost { context: (*context).clone(), age: connection.age().map(report::status::age), errors });
        }
        source.is_given().then(|| Freshness {
            is_live: source.live,
            age: shown.iter().filter_map(|(_, connection)| connection.age()).max().map(report::status::age),
            is_all_lost: lost.len() == shown.len(),
            lost,
        })
    }

    fn notice(&self, status: StatusCode, title: &str, words: &str, found: &[Diagnostic]) -> Reply {
        self.page("notice.html", None, context! { title, words, details => Serde(quoted(found)) }).with_status(status)
    }

    pub fn not_found(&self, words: &str) -> Reply {
        let found = self.reading.config_error.as_ref().map_or(&[][..], |error| &error.0);
        self.notice(StatusCode::NOT_FOUND, "Not found", words, found)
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
