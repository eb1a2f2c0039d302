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

/// Drops the encrypted values that only end up in Secrets, so that one that comes, goes or changes is no gap. Whether a
/// machine reads such a Secret is the planner's to see, as the Secret changes with the ciphertext.
pub fn excuse(unresolved: &mut Vec<Unresolved>, render: &ChartRender, cluster: &dyn Cluster) {
    let mut tried = 0;
    unresolved.retain(|one| {
        let (Some(path), Some(text)) = (&one.path, one.placeholder.as_deref()) else { return true };
        // A value that the chart refused was rendered as its default.
        let is_in_place = path.get(&render.release.given.values).as_str() == Some(text);
        if !is_in_place || !text.starts_with("ENC[") || !text.ends_with(",type:str]") {
            return true;
        }
        tried += 1;
        !(tried <= MOST_VALUES && is_only_printed(path, render) && ends_in_secrets(path, render, cluster))
    });
}

/// Whether no action that names the value's key could tell one text from another.
fn is_only_printed(path: &FieldPath, render: &ChartRender) -> bool {
    let (Some(key), Ok(values)) = (path.last_key(), render.release.all_values()) else { return false };
    let templates = render.release.chart.template_sources();
    // A value may be a template too.
    let leaves = values.descendants();
    let texts = templates.iter().map(|source| source.text.as_str()).chain(leaves.iter().map(|(_, value)| value.text()));
    let actions: Vec<&str> = texts.flat_map(|text| text.split("{{").skip(1)).map(without_closing).collect();
    // Then it is handed on only as a part of something larger, and a namesake of its key is another value.
    let is_out_of_reach = keys_in_chart(path, &values).any(|key| !actions.iter().any(|action| names(action, key)));
    // A loop over a map that holds the value reads it without its key.
    let holders: Vec<&str> = path.segments().iter().filter_map(Segment::as_key).chain(["Values"]).collect();
    let loops_over_it = |action: &str| {
        let mut operands = action.split(|c: char| c.is_whitespace() || "()|".contains(c));
        names(action, "range")
            && operands.any(|word| word.rsplit('.').next().is_some_and(|last| holders.contains(&last)))
    };
    actions.iter().all(|action| !loops_over_it(action) && (is_out_of_reach || !names(action, key) || is_blind(action)))
}

/// The keys that a template must name to get at `path`. A subchart's values, which alone hold `global`, need no key.
fn keys_in_chart<'a>(path: &'a FieldPath, values: &Node) -> impl Iterator<Item = &'a str> {
    let steps = path.segments();
    let in_subchart = (1..steps.len()).rfind(|&count| FieldPath::from(&steps[..count]).get(values).has("global"));
    steps[in_subchart.unwrap_or(0)..].iter().filter_map(Segment::as_key)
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
