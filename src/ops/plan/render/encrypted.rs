//! Values that SOPS has encrypted. Their keys are in the clear, so each can be followed through a chart undecrypted.
//!
//! The ciphertext is rendered in the value's place. That shows where the value goes only if the chart treats every
//! text alike, so the templates that bear on machines are read too.

use std::sync::LazyLock;

use poolctl_base::yaml::{FieldPath, Node, Segment};
use poolctl_chart::{Cluster, Output};
use poolctl_planner::k8s::{GroupKind, JOB, ObjectKey};
use regex_lite::Regex;

use crate::ops::charts::{ChartRender, FIRST_CHANCE};
use crate::sources::charts::api_groups;
use crate::sources::gitops::kinds;
use crate::values::Unresolved;

/// What may stand in an action beside fields and strings. None of it looks into a text, except to see that there is
/// one, and SOPS leaves an empty text as it is.
const BLIND_WORDS: [&str; 17] = [
    "if", "else", "and", "or", "not", "default", "required", "quote", "squote", "b64enc", "toString", "toYaml",
    "toJson", "indent", "nindent", "print", "trim",
];

/// With one of these, a template has a part in what others print.
const FAR_REACHING_WORDS: [&str; 8] =
    ["define", "block", "set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"];

/// Each value takes a render. Any more than these stay unresolved.
const MOST_VALUES: usize = 50;

/// Drops the encrypted values that only end up in harmless objects, so that one that comes, goes or changes is no gap.
/// Whether a machine reads such a Secret is the planner's to see, as the Secret changes with the ciphertext.
pub fn excuse(unresolved: &mut Vec<Unresolved>, render: &ChartRender, cluster: &dyn Cluster) {
    if !unresolved.iter().any(|one| ciphertext(one, render).is_some()) {
        return;
    }
    let Ok(values) = render.release.all_values() else { return };
    let templates = render.release.chart.template_sources();
    // A value may be a template too.
    let leaves = values.descendants();
    let in_values: Vec<&str> = leaves.iter().map(|(_, value)| value.text()).collect();
    let mut texts: Vec<&str> = templates.iter().map(|source| source.text.as_str()).collect();
    // A release that it renders may take its values from any ConfigMap or Secret.
    if !render.objects.iter().any(|object| kinds::deploys(object.group_kind())) {
        texts = bearing_on_machines(texts, &in_values);
    }
    let actions: Vec<&str> = texts.into_iter().chain(in_values).flat_map(actions_of).collect();

    let mut tried = 0;
    unresolved.retain(|one| {
        let Some((path, text)) = ciphertext(one, render) else { return true };
        tried += 1;
        let is_text = text.ends_with(",type:str]");
        !(tried <= MOST_VALUES
            && is_only_printed(path, is_text, &values, &actions)
            && ends_harmlessly(path, render, cluster))
    });
}

/// The path and the ciphertext of `value`, if that was rendered. One that the chart refused was rendered as its default.
fn ciphertext<'a>(value: &'a Unresolved, render: &ChartRender) -> Option<(&'a FieldPath, &'a str)> {
    let (path, text) = (value.path.as_ref()?, value.placeholder.as_deref()?);
    let is_in_place = path.get(&render.release.given.values).as_str() == Some(text);
    (is_in_place && text.starts_with("ENC[")).then_some((path, text))
}

/// Whether none of `actions` could tell one value at `path` from another.
fn is_only_printed(path: &FieldPath, is_text: bool, values: &Node, actions: &[&str]) -> bool {
    let Some(key) = path.last_key() else { return false };
    // Then it is handed on only as a part of something larger, and a namesake of its key is another value.
    let is_out_of_reach = keys_in_chart(path, values).any(|key| !actions.iter().any(|action| names(action, key)));
    // A loop over a map that holds the value reads it without its key.
    let holders: Vec<&str> = path.segments().iter().filter_map(Segment::as_key).chain(["Values"]).collect();
    let loops_over_it = |action: &str| {
        let mut operands = action.split(|c: char| c.is_whitespace() || "()|".contains(c));
        names(action, "range")
            && operands.any(|word| word.rsplit('.').next().is_some_and(|last| holders.contains(&last)))
    };
    // Even an `if` looks into a boolean or a number.
    let may_read_it = |action: &str| !is_out_of_reach && names(action, key) && !(is_text && is_blind(action));
    !actions.iter().any(|action| loops_over_it(action) || may_read_it(action))
}

/// `templates` without those that only print harmless objects, whatever they are given.
fn bearing_on_machines<'a>(mut templates: Vec<&'a str>, values: &[&str]) -> Vec<&'a str> {
    let calls =
        |text: &str, words: &[&str]| actions_of(text).any(|action| words.iter().any(|word| names(action, word)));
    // One template can include another by its path.
    let includes_files =
        |text: &&str| calls(text, &["BasePath"]) && (api_groups::may_make_machines(text) || calls(text, &["define"]));
    if templates.iter().any(includes_files) {
        return templates;
    }
    let mut shared = templates.iter().filter(|text| calls(text, &["define"])).chain(values);
    let has_shared_machines = shared.any(|text| api_groups::may_make_machines(text));
    templates.retain(|text| {
        api_groups::may_make_machines(text)
            || calls(text, &FAR_REACHING_WORDS)
            || (has_shared_machines && calls(text, &["include", "template", "tpl", "toYaml"]))
            || !text.contains("apiVersion:")
            || text.contains("apiVersion: {{")
    });
    templates
}

/// The actions of `text`, and those that it prints, as `tpl` may run them.
fn actions_of(text: &str) -> impl Iterator<Item = &str> {
    // Comments and strings are passed over whole, as they may hold braces.
    static ACTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)\{\{((?:/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|[^"'`])*?)\}\}"#)
            .expect("it is valid")
    });
    let actions = ACTION.captures_iter(text).filter_map(|found| found.get(1));
    actions.flat_map(|action| {
        let after = &text[action.end() + "}}".len()..];
        let printed = after.split("{{").next().filter(|_| action.as_str().contains("{{"));
        std::iter::once(action.as_str()).chain(printed.filter(|printed| !is_of_another_language(printed)))
    })
}

/// Whether `action` starts with a field of a bare name, as Jinja's do. In Helm only `now` has any.
fn is_of_another_language(action: &str) -> bool {
    let name = action.trim_start().split_once('.').map_or("", |(name, _)| name);
    !name.is_empty() && name != "now" && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

/// The keys that a template must name to get at `path`. A subchart's values, which alone hold `global`, need no key.
fn keys_in_chart<'a>(path: &'a FieldPath, values: &Node) -> impl Iterator<Item = &'a str> {
    let steps = path.segments();
    let in_subchart = (1..steps.len()).rfind(|&count| FieldPath::from(&steps[..count]).get(values).has("global"));
    steps[in_subchart.unwrap_or(0)..].iter().filter_map(Segment::as_key)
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
    // A variable would carry the value on under another name, and a string may be a template.
    !action.contains(['=', '`', '\\', '{']) && words.all(|word| is_operand(word) || BLIND_WORDS.contains(&word))
}

/// Whether another text in the value's place changes nothing but what harmless objects hold.
fn ends_harmlessly(path: &FieldPath, render: &ChartRender, cluster: &dyn Cluster) -> bool {
    let release = &render.release;
    let mut values = release.given.values.clone();
    let Some(value) = path.entry(&mut values) else { return false };
    *value = Node::from("other");
    let other = release.chart.render(&values, &release.install(cluster, FIRST_CHANCE));
    // Once a lookup is answered, the value may go elsewhere.
    let is_whole = render.output.calls.unanswered.is_empty();
    is_whole && other.is_ok_and(|other| all_but_harmless(&other) == all_but_harmless(&render.output))
}

/// The key of each resource, with its text unless it is harmless. A Job may make a machine's template.
fn all_but_harmless(output: &Output) -> Vec<(&ObjectKey, Option<&str>)> {
    let matters = |kind: GroupKind<'_>| kinds::matters(kind) || kind == JOB;
    output.resources().map(|one| (&one.key, matters(one.key.group_kind()).then(|| one.text()))).collect()
}
