//! Asks the cluster itself what it makes of each changed object, so that its webhooks, defaults and policies count.

use poolctl_base::diagnostic::{self, Error, Result};
use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{FieldPath, diff, go};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{Object, Objects};
use poolctl_planner::meaning::{self, Managers};
use poolctl_planner::secrets::Secrets;
use poolctl_planner::{Snapshot, facts};

use crate::sources::kubectl;
use crate::sources::live::StateSource;

/// How the server's words show that it turned the object down, and not the request.
const REFUSALS: [&str; 5] =
    ["denied the request", "denied request", " is invalid", "failed to create typed patch", "strict decoding error"];

/// What the server says of one object.
enum Admission {
    Accepted(Object),
    Refused(String),
    /// Its namespace or its kind does not exist yet.
    Untried,
}

/// Puts the server's refusals in `new`, and what its webhooks would add or change in the objects of `new`.
pub fn ask_server(new: &mut Snapshot, state: &State, source: &StateSource) -> Result<()> {
    let mut objects = std::mem::take(&mut new.objects).into_list();
    let live_of = |object: &Object| state.objects.counterpart(object, &new.namespace);
    let is_changed = |object: &Object| {
        facts::bears_on_machines(object)
            && !object.is_hook()
            && live_of(object).is_none_or(|live| !meaning::changes(live, object).is_empty())
    };
    let changed: Vec<usize> = (0..objects.len()).filter(|index| is_changed(&objects[*index])).collect();
    let ask = |index: usize| admit(&objects[index], live_of(&objects[index]), &new.namespace, source);
    let answers = diagnostic::all(kubectl::several_at_a_time(changed.clone(), &source.progress, ask))?;
    for (index, answer) in changed.into_iter().zip(answers) {
        match answer {
            Admission::Accepted(completed) => objects[index] = completed,
            Admission::Refused(why) => drop(new.refusals.insert(objects[index].key_in(&new.namespace), why)),
            Admission::Untried => {}
        }
    }
    new.objects = Objects::new(objects);
    Ok(())
}

fn admit(object: &Object, live: Option<&Object>, usual_namespace: &str, source: &StateSource) -> Result<Admission> {
    let manager = live.and_then(Managers::of).map_or("poolctl", |managers| managers.applier);
    let error = match source.kubectl.dry_run(object, object.namespace_or(usual_namespace), manager) {
        Ok(stored) => {
            return Ok(stored
                .first()
                .map_or(Admission::Untried, |stored| Admission::Accepted(completed(object, stored, live))));
        }
        Err(error) => error,
    };
    let said = words(&error);
    if REFUSALS.iter().any(|sign| said.contains(sign)) {
        return Ok(Admission::Refused(without_values(&said, [Some(object), live])));
    }
    let is_too_early = said.contains("no matches for kind") || said.contains("(NotFound): namespaces");
    if is_too_early && live.is_none() { Ok(Admission::Untried) } else { Err(error) }
}

fn words(error: &Error) -> String {
    let lines = error.0.iter().flat_map(|found| [&found.message].into_iter().chain(&found.help));
    lines.map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// `object` with what the server would put in it. A field that is live already may only be left over, as the dry run
/// cannot remove what a deployer has patched in, so the planner still judges those.
fn completed(object: &Object, stored: &Object, live: Option<&Object>) -> Object {
    let mut data = object.data().clone();
    for change in diff::exact(object.at("spec"), stored.at("spec")) {
        let path = FieldPath::of("spec").join(&change.path);
        let may_be_left_over = change.old.is_null()
            && live.is_some_and(|live| live.version() != object.version() || *path.get(live.data()) == change.new);
        if let Some(field) = path.entry(&mut data).filter(|_| !may_be_left_over) {
            *field = change.new;
        }
    }
    object.rewritten(data)
}

/// The server's reason, without the objects that it quotes and without their secrets.
fn without_values(said: &str, objects: [Option<&Object>; 2]) -> String {
    let reason =
        said.split_once("denied").map_or(said, |(_, rest)| rest.split_once(": ").map_or(rest, |(_, reason)| reason));
    let mut reason = reason.split("Diff:").next().unwrap_or_default().to_owned();
    if let (Some(start), Some(end)) = (reason.find('{'), reason.rfind('}')) {
        reason.replace_range(start..=end.max(start), "{…}");
    }
    for object in objects.into_iter().flatten() {
        for path in Secrets::of(object.group_kind()).find(&FieldPath::of("spec"), object.at("spec")) {
            let secret = go::print(path.get(object.at("spec")));
            for line in secret.lines().map(str::trim).filter(|line| !line.is_empty()) {
                reason = reason.replace(line, HIDDEN).replace(&line.escape_debug().to_string(), HIDDEN);
            }
        }
    }
    format!("a dry run says: {}", reason.trim())
}
