//! Every edit goes the same way: a form, then its plan and diff, and then the save.
//!
//! The server keeps nothing between the steps. The page carries what the form began with, what was typed, and a
//! fingerprint of what was shown, so that two tabs cannot get in each other's way.

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use serde::Serialize;

use super::{Visit, quoted};
use crate::ops::edit::{self, Description, Edit, MachineChoice, Preview};
use crate::ops::overview::Cluster;
use crate::render::profile::model::Release;
use crate::report;
use crate::web::form::{Errors, Form};
use crate::web::http::{self, Reply};

/// What a form is for.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Add,
    Edit,
    Scale,
    Delete,
    Node,
}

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
    release: &'a Release,
    task: Task,
    group: String,
    node: &'a str,
    /// The form as it was opened, and as it is now.
    was: Form,
    form: Form,
}

pub fn answer(visit: &Visit<'_>, cluster: &Cluster, group: &str, task: Task) -> Reply {
    if visit.app.setup.is_read_only {
        return visit.read_only();
    }
    let (request, sent) = (visit.request, &visit.request.body);
    let fault = visit.reading.config_error.clone().or(cluster.editable().err());
    let release = match (&cluster.release, &fault) {
        (Some(release), None) => release,
        // What was typed is shown again beside the error, and can be sent once the file is mended.
        (Some(release), Some(_)) if request.is_post => release,
        _ => {
            return visit.notice(
                StatusCode::CONFLICT,
                "This cannot be edited now",
                "",
                &fault.map(|error| error.0).unwrap_or_default(),
            );
        }
    };
    let node = request.query.get("name");
    let Some(was) = Form::unpack(sent.get("was")).or_else(|| first_form(release, group, node, task)) else {
        return visit.not_found("This cluster has no such group. It may have been removed.");
    };
    let form = Form::unpack(sent.get("form")).unwrap_or_else(|| was.with(sent));
    let group = if task == Task::Add { form.name.clone() } else { group.to_owned() };
    let editing = Editing { visit, cluster, release, task, group, node, was, form };
    let outcome = match (fault, sent.get("step")) {
        (Some(error), _) => Err(error),
        (None, "save") if request.is_post => editing.save(),
        (None, "review") if request.is_post => editing.review(),
        (None, _) if task == Task::Delete => editing.review(),
        (None, _) => Ok(editing.show_form(&Errors::new())),
    };
    outcome.unwrap_or_else(|error| editing.refuse(&error))
}

fn first_form(release: &Release, group: &str, node: &str, task: Task) -> Option<Form> {
    let description = match task {
        Task::Add => Description::of_new_group(release),
        Task::Node => release.pool(group).ok()?.nodes.get(node).map(Description::of_node).unwrap_or_default(),
        Task::Edit | Task::Scale | Task::Delete => Description::of_group(release, release.pool(group).ok()?),
    };
    Some(Form::of(&description))
}

impl Editing<'_> {
    fn request(&self) -> Result<edit::Request> {
        let edit = match self.task {
            Task::Delete => Edit::Remove,
            Task::Add => Edit::Add(self.form.description()?.changes_from(&Description::default())?),
            Task::Edit | Task::Scale | Task::Node => {
                let (description, was) = (self.form.description()?, self.was.description()?);
                if description == was {
                    return Err(Diagnostic::error("you have not changed anything yet").into());
                }
                let settings = description.changes_from(&was)?;
                if self.task == Task::Node {
                    Edit::SetNode { node: self.node.to_owned(), settings }
                } else {
                    Edit::Set(settings)
                }
            }
        };
        Ok(self.cluster.edit(&self.group, edit))
    }

    fn review(&self) -> Result<Reply> {
        let mut warnings = Vec::new();
        let preview = edit::preview(&self.request()?, &mut warnings)?;
        Ok(self.show_review(&preview, &warnings, None))
    }

    fn save(&self) -> Result<Reply> {
        let (request, sent, mut warnings) = (self.request()?, &self.visit.request.body, Vec::new());
        let lock = edit::lock(&request)?;
        let preview = edit::preview(&request, &mut warnings)?;
        if preview.fingerprint() != sent.get("fingerprint") {
            return Ok(self.show_review(&preview, &warnings, Some(Hitch::Changed)).with_status(StatusCode::CONFLICT));
        }
        if preview.endangers_machines() && sent.get("confirm") != self.group {
            let again = self.show_review(&preview, &warnings, Some(Hitch::Unconfirmed));
            return Ok(again.with_status(StatusCode::UNPROCESSABLE_ENTITY));
        }
        preview.save(&lock)?;
        self.visit.app.store.forget();
        Ok(Reply::redirect(format!("{}?done=saved", self.way_back())))
    }

    fn way_back(&self) -> String {
        let cluster = self.visit.path_of(self.cluster);
        if self.task == Task::Node { format!("{cluster}/groups/{}", http::encode(&self.group)) } else { cluster }
    }

    fn refuse(&self, error: &Error) -> Reply {
        let status = StatusCode::UNPROCESSABLE_ENTITY;
        let mut place = format!("nodeGroups.{}", self.group);
        if self.task == Task::Node {
            place += &format!(".nodes.{}", self.node);
        }
        let has_extensions = self.release.target.has_extensions();
        let is_shown = |field: &str| {
            let is_row = field.starts_with("labels") || field.starts_with("taints");
            match self.task {
                Task::Add | Task::Edit if field == "name" => self.task == Task::Add,
                Task::Add | Task::Edit => has_extensions || !(is_row || field == "updates"),
                Task::Scale => ["min", "max", "replicas"].contains(&field),
                Task::Node => has_extensions && is_row,
                Task::Delete => false,
            }
        };
        self.show_form(&self.form.errors(error, &place, is_shown)).with_status(status)
    }

    fn page(&self, name: &str, own: Value) -> Reply {
        let shared = context! {
            task => Serde(self.task),
            group => self.group.as_str(),
            node => self.node,
            was => self.was.pack(),
            back => self.way_back(),
            ..own
        };
        self.visit.page_of(self.cluster, name, shared)
    }

    fn show_form(&self, errors: &Errors) -> Reply {
        let choices = self.cluster.choices(self.release);
        let machine = |choice: &MachineChoice| {
            context! { name => choice.name.as_str(), cpus => choice.cpus.as_str(), memory => choice.memory.as_str() }
        };
        let own = context! {
            form => Serde(&self.form),
            errors => Serde(errors),
            machines => choices.machines.iter().map(machine).collect::<Vec<Value>>(),
            has_instance_types => choices.has_instance_types,
            has_extensions => choices.has_extensions,
            effects => Serde(choices.effects),
            node_updates => Serde(choices.node_updates),
        };
        self.page("form.html", own)
    }

    fn show_review(&self, preview: &Preview, warnings: &Warnings, hitch: Option<Hitch>) -> Reply {
        let view = report::plan::View { changed_only: true, ..report::plan::View::of(&preview.plan) };
        let own = context! {
            form => self.form.pack(),
            fingerprint => preview.fingerprint(),
            plan => Serde(view.outline()),
            machines => Serde(preview.plan.totals.machines),
            file => preview.file().name.as_str(),
            diff => Serde(preview.diff().lines().skip(2).collect::<Vec<_>>()),
            needs_confirmation => preview.endangers_machines(),
            warnings => Serde(quoted(warnings)),
            hitch => Serde(hitch),
        };
        self.page("review.html", own)
    }
}
