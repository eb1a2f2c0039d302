//! Which page a path leads to.

use super::form::Task;
use super::http::{Reply, Request};
use super::pages::{self, Visit};
use super::{App, templates};

pub fn answer(app: &App, request: &Request) -> Reply {
    let steps: Vec<&str> = request.steps.iter().map(String::as_str).collect();
    if let ["assets", name] = steps[..]
        && let Some(asset) = templates::asset(name)
    {
        return asset;
    }
    let visit = Visit { app, request, reading: app.store.current() };
    if request.is_post && app.setup.is_read_only {
        return visit.read_only();
    }
    let (id, rest) = match &steps[..] {
        [] => return pages::fleet::show(&visit),
        ["clusters", id, rest @ ..] => (id, rest),
        _ => return visit.not_found("There is no such page."),
    };
    let Some(cluster) = visit.reading.overview.find(id) else {
        return visit.not_found("The files have no such cluster. It may have been renamed or removed.");
    };
    let (group, task) = match *rest {
        [] => return pages::cluster::show(&visit, cluster),
        ["sync"] => return pages::sync::answer(&visit, cluster),
        ["groups", group] => return pages::group::show(&visit, cluster, group),
        ["add"] => ("", Task::Add),
        ["groups", group, "edit"] => (group, Task::Edit),
        ["groups", group, "scale"] => (group, Task::Scale),
        ["groups", group, "delete"] => (group, Task::Delete),
        ["groups", group, "node"] => (group, Task::Node),
        _ => return visit.not_found("There is no such page."),
    };
    pages::edit::answer(&visit, cluster, group, task)
}
