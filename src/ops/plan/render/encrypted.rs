//! Values that SOPS has encrypted. Their keys are in the clear, so each can be followed through a chart undecrypted.
//!
//! The ciphertext is rendered in the value's place. That shows where the value goes only if the chart treats every
//! text alike, so the templates that name its key are read too.

use poolctl_base::yaml::{FieldPath, Node, Segment};
use poolctl_chart::{Cluster, Output};
use poolctl_planner::k8s::{ObjectKey, SECRET};

use crate::ops::charts::{ChartRender, FIRST_CHANCE};
use crate::values::Unresolved;

/// What may stand in an action beside fields and strings. None of it looks into a text, except to see that there is
/// one, and SOPS leaves an empty text as it is.
const BLIND_WORDS: [&str; 17] = [
    "if", "else", "and", "or", "not", "default", "required", "quote", "squote", "b64enc", "toString", "toYaml",
    "toJson", "indent", "nindent", "print", "trim",
];

/// Each value takes a render. Any more than these stay unresolved.
const MOST_VALUES: usize = 50;

/// Gives one fingerprint to the encrypted values that only end up in Secrets, so that a new one is no gap. Whether a
/// machine reads such a Secret is the planner's to see, as the Secret changes with the ciphertext.
pub fn excuse(unresolved: &mut [Unresolved], render: &ChartRender, cluster: &dyn Cluster) {
    let is_encrypted_text = |text: &str| text.starts_with("ENC[") && text.ends_with(",type:str]");
    let encrypted = unresolved.iter_mut().filter(|one| one.placeholder.as_deref().is_some_and(is_encrypted_text));
    for one in encrypted.take(MOST_VALUES) {
        let Some(path) = &one.path else { continue };
        // A value that the chart refused was rendered as its default.
        let is_in_place = path.get(&render.release.given.values).as_str() == one.placeholder.as_deref();
        if is_in_place && is_only_printed(path, render) && ends_in_secrets(path, render, cluster) {
            one.fingerprint = "it ends in Secrets".to_owned();
        }
    }
}

/// Whether no action that names the value's key could tell one text from another.
fn is_only_printed(path: &FieldPath, render: &ChartRender) -> bool {
    let (Some(key), Ok(values)) = (path.last_key(), render.release.all_values()) else { return false };
    let templates = render.release.chart.template_sources();
    // A value may be a template too.
    let values = values.descendants();
    let texts = templates.iter().map(|source| source.text.as_str()).chain(values.iter().map(|(_, value)| value.text()));
    let mut actions = texts.flat_map(|text| text.split("{{").skip(1)).map(without_closing);
    // A loop over a map that holds the value reads it without its key.
    let holders: Vec<&str> = path.segments().iter().filter_map(Segment::as_key).chain(["Values"]).collect();
    let loops_over_it = |action: &str| {
        let mut operands = action.split(|c: char| c.is_whitespace() || "()|".contains(c));
        names(action, "range")
            && operands.any(|word| word.rsplit('.').next().is_some_and(|last| holders.contains(&last)))
    };
    actions.all(|action| !loops_over_it(action) && (!names(action, key) || is_blind(action)))
}

/// The action at the start of `text`. If a string may hide its end, it is all of the text.
fn without_closing(text: &str) -> &str {
    match text.split_once("}}") {
        Some((action, _)) if action.matches('"').count().is_multiple_of(2) && !action.contains(['`', '\\']) => action,
        _ => text,
    }
}

fn names(action: &str, key: &str) -> bool {
    let is_in_a_name = |c: char| c.is_alphanumeric() || c == '_';
    action
        .match_indices(key)
        .any(|(at, _)| !action[..at].ends_with(is_in_a_name) && !action[at + key.len()..].starts_with(is_in_a_name))
}

fn is_blind(action: &str) -> bool {
    let outside_strings = action.split('"').step_by(2);
    let mut words = outside_strings.flat_map(|code| code.split(|c: char| c.is_whitespace() || "()|-".contains(c)));
    let is_operand = |word: &str| word.starts_with(['.', '$']) || word.chars().all(|c| c.is_ascii_digit());
    // A variable would carry the value on under another name.
    !action.contains(['=', '`', '\\']) && words.all(|word| is_operand(word) || BLIND_WORDS.contains(&word))
}

/// Whether another text in the value's place changes nothing but Secrets.
fn ends_in_secrets(path: &FieldPath, render: &ChartRender, cluster: &dyn Cluster) -> bool {
    let release = &render.release;
    let mut values = release.given.values.clone();
    let Some(value) = path.entry(&mut values) else { return false };
    *value = Node::from("other");
    let other = release.chart.render(&values, &release.install(cluster, FIRST_CHANCE));
    // Once a lookup is answered, the value may go elsewhere.
    let is_whole = render.output.calls.unanswered.is_empty();
    is_whole && other.is_ok_and(|other| all_but_secrets(&other) == all_but_secrets(&render.output))
}

/// The key of each resource, with its text unless it is a Secret.
fn all_but_secrets(output: &Output) -> Vec<(&ObjectKey, Option<&str>)> {
    output.resources().map(|one| (&one.key, (one.key.group_kind() != SECRET).then(|| one.text()))).collect()
}
