//! Every edit goes the same way: a form, then its plan and diff, and then the save.
//!
//! The address of each step carries what the form began with and what was typed, and a save also carries a
//! fingerprint of what was shown. So Back and reload lose nothing, and two tabs cannot get in each other's way.

use std::sync::PoisonError;

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_planner::k8s::names;
use serde::Serialize;

use super::{Visit, plan, quoted};
use crate::ops::edit::{self, Choices, Description, Edit, Preview, Settings};
use crate::ops::overview::Cluster;
use crate::render::profile::model::ProfileRelease;
use crate::web::form::{self, Errors, Form, Subject, Task};
use crate::web::http::{self, Reply};

/// Stands in for a name that a new group cannot have, so that its other fields are checked too.
const STAND_IN: &str = "new-group";

/// Why a save was turned into another review.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Hitch {
    /// The files or the plan are no longer what was shown.
    Changed,
    Unconfirmed,
}

/// One step of an edit: its form, its review or its save.
struct Editing<'a> {
    visit: &'a Visit<'a>,
    cluster: &'a Cluster,
    release: &'a ProfileRelease,
    choices: Choices,
    task: Task,
    group: &'a str,
    node: &'a str,
    /// What the files have now, and that with what was typed.
    now: Description,
    form: Form,
}

pub fn answer(visit: &Visit<'_>, cluster: &Cluster, group: &str, task: Task) -> Reply {
    if visit.app.setup.is_read_only {
        return visit.read_only();
    }
    let (sent, node) = (visit.request.sent(), if task == Task::Node { visit.request.query.get("name") } else { "" });
    let is_save = visit.request.is_post && sent.get("step") == "save";
    // Saves take turns, so that the second of a double click finds the first.
    let mut last_save = is_save.then(|| visit.app.last_save.lock().unwrap_or_else(PoisonError::into_inner));
    let is_this_one = |saved: &Preview| saved.fingerprint() == sent.get("fingerprint") && saved.is_saved();
    if last_save.as_ref().is_some_and(|last| last.as_ref().is_some_and(is_this_one)) {
        return saved(visit, cluster, group, task);
    }

    let fault = visit.reading.config_error.clone().or(cluster.editable().err());
    let release = match (cluster.release(), &fault) {
        (Some(release), None) => release,
        // What was typed is shown again beside the error, and can be sent once the file is mended.
        (Some(release), Some(_)) if sent.find("was").is_some() => release,
        _ => {
            let found = fault.map(|error| error.0).unwrap_or_default();
            return visit.notice(StatusCode::CONFLICT, "This cannot be edited now", "", &found);
        }
    };
    let now = match (task, release.pool(group)) {
        (Task::Add, _) => Description::of_new_group(release),
        (_, Err(_)) => return visit.not_found("This cluster has no such group. It may have been removed."),
        (Task::Node, Ok(pool)) => Description::of_node(release, pool, node),
        (_, Ok(pool)) => Description::of_group(release, pool),
    };
    let choices = cluster.choices(release);
    let fresh = Form::of(&now, task, &choices);
    let was = Form::unpack(sent.get("was")).unwrap_or_else(|| fresh.clone());
    let form = Form::unpack(sent.get("form")).unwrap_or_else(|| was.with(sent)).on_top_of(&was, &fresh);
    let editing = Editing { visit, cluster, release, choices, task, group, node, now, form };
    if let Some(error) = fault {
        return editing.refuse(Errors::default(), Some(&error), group, &Settings::default());
    }
    if is_save || sent.get("step") == "review" || task == Task::Delete {
        return editing.check(last_save.as_deref_mut());
    }
    editing.show_form(&Errors::default())
}

fn way_back(visit: &Visit<'_>, cluster: &Cluster, group: &str, task: Task) -> String {
    let cluster = visit.path_of(cluster);
    if task == Task::Node { format!("{cluster}/groups/{}", http::encode(group)) } else { cluster }
}

fn saved(visit: &Visit<'_>, cluster: &Cluster, group: &str, task: Task) -> Reply {
    Reply::redirect(format!("{}?done=saved", way_back(visit, cluster, group, task)))
}

impl Editing<'_> {
    /// The name of the group that is edited or added.
    fn name(&self) -> &str {
        if self.task == Task::Add { self.form.text("name") } else { self.group }
    }

    /// Shows the form with all its errors, or else the review. With `last_save`, it saves what was reviewed.
    fn check(&self, last_save: Option<&mut Option<Preview>>) -> Reply {
        let mut errors = Errors::default();
        let was = Description { scale: self.now.scale.filter(|_| self.task != Task::Add), ..self.now.clone() };
        let settings = self.form.describe(&self.now, &mut errors).changes_from(&was, self.release);
        let name = if self.task == Task::Add { self.usable_name(&mut errors) } else { self.group };
        let edit = match self.task {
            Task::Delete => Edit::Remove,
            Task::Add => Edit::Add(settings.clone()),
            _ if settings == Settings::default() => {
                if errors.is_empty() {
                    errors.add("form", "you have not changed anything yet, or the file has your change already");
                }
                return self.refuse(errors, None, name, &settings);
            }
            Task::Node => Edit::SetNode { node: self.node.to_owned(), settings: settings.clone() },
            Task::Edit | Task::Scale => Edit::Set(settings.clone()),
        };
        let mut request = self.cluster.edit(name, edit);
        let workload = self.visit.app.setup.workload_of(self.cluster, &self.visit.reading.overview);
        request.input.state.workloads = workload.into_iter().cloned().collect();
        let outcome = match last_save {
            Some(last_save) if errors.is_empty() => self.save(&request, last_save),
            _ => self.review(&request),
        };
        match outcome {
            Ok(reply) if errors.is_empty() => reply,
            outcome => self.refuse(errors, outcome.err().as_ref(), name, &settings),
        }
    }

    fn usable_name(&self, errors: &mut Errors) -> &str {
        let name = self.name();
        if self.release.pool(name).is_ok() {
            errors.add("name", &format!("the group {name} exists already; choose another name"));
        } else if !names::is_subdomain(name) {
            errors.add("name", &format!("\"{name}\" is not a valid name; {}", names::NAME_RULE));
        } else {
            return name;
        }
        STAND_IN
    }

    fn review(&self, request: &edit::Request) -> Result<Reply> {
        let mut warnings = Vec::new();
        let preview = edit::preview(request, &mut warnings)?;
        Ok(self.show_review(&preview, warnings, None))
    }

    fn save(&self, request: &edit::Request, last_save: &mut Option<Preview>) -> Result<Reply> {
        let (sent, mut warnings) = (self.visit.request.sent(), Vec::new());
        let lock = edit::lock(request)?;
        let preview = edit::preview(request, &mut warnings)?;
        if preview.fingerprint() != sent.get("fingerprint") {
            return Ok(self.show_review(&preview, warnings, Some(Hitch::Changed)).with_status(StatusCode::CONFLICT));
        }
        if preview.endangers_machines() && sent.get("confirm") != self.name() {
            let again = self.show_review(&preview, warnings, Some(Hitch::Unconfirmed));
            return Ok(again.with_status(StatusCode::UNPROCESSABLE_ENTITY));
        }
        preview.save(&lock)?;
        *last_save = Some(preview);
        self.visit.app.store.forget(&request.input.values.files);
        Ok(saved(self.visit, self.cluster, self.group, self.task))
    }

    /// The form with `errors`, and with the `error` that `settings` met in the group `group`.
    fn refuse(&self, mut errors: Errors, error: Option<&Error>, group: &str, settings: &Settings) -> Reply {
        if let Some(error) = error {
            let taints = settings.taints_after(&self.now.taints);
            let subject = Subject { group, node: self.node, taints: &taints, choices: &self.choices };
            errors.sort_in(error, &self.form, &subject);
        }
        self.show_form(&errors).with_status(StatusCode::UNPROCESSABLE_ENTITY)
    }

    fn page(&self, name: &str, own: Value) -> Reply {
        let shared = context! {
            task => Serde(self.task),
            group => self.name(),
            node => self.node,
            was => Form::of(&self.now, self.task, &self.choices).pack(),
            back => way_back(self.visit, self.cluster, self.group, self.task),
            choices => Serde(&self.choices),
            ..own
        };
        self.visit.page_of(self.cluster, name, shared)
    }

    fn show_form(&self, errors: &Errors) -> Reply {
        self.page("form.html", context! { form => Serde(&self.form), errors => Serde(errors) })
    }

    fn show_review(&self, preview: &Preview, mut warnings: Warnings, hitch: Option<Hitch>) -> Reply {
        if self.task == Task::Node && self.cluster.lacks_node(self.group, self.node) {
            let warning = Diagnostic::warning(format!("{} has no node {} now", self.group, self.node));
            warnings.push(warning.help("check the name: these settings do nothing until a node has it"));
        }
        for warning in &mut warnings {
            warning.help =
                warning.help.iter().map(|help| form::reworded(help)).filter(|help| !help.is_empty()).collect();
        }
        let own = context! {
            form => self.form.pack(),
            fingerprint => preview.fingerprint(),
            plan => plan::view(&preview.plan, self.cluster.seen.is_some()),
            file => preview.file().name.as_str(),
            diff => Serde(preview.diff().lines().skip(2).collect::<Vec<_>>()),
            needs_confirmation => preview.endangers_machines(),
            warnings => Serde(quoted(&warnings)),
            hitch => Serde(hitch),
        };
        self.page("review.html", own)
    }
}
