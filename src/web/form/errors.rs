//! Which field of a form each error belongs to, and how the page words it.

use std::collections::BTreeMap;

use poolctl_base::diagnostic::{Diagnostic, Error};
use poolctl_base::text;
use serde::Serialize;

use super::Form;
use crate::ops::edit::{Choices, Taint};

/// The messages of each field, by its name; `labels-0` is the first label, and `form` has the rest.
#[derive(Default, Serialize)]
pub struct Errors(BTreeMap<String, Vec<String>>);

/// What a form edits, as the errors of the values name it.
pub struct Subject<'a> {
    pub group: &'a str,
    /// Empty for the group itself.
    pub node: &'a str,
    /// In the order of the values, which need not be the form's.
    pub taints: &'a [Taint],
    pub choices: &'a Choices,
}

impl Errors {
    pub fn add(&mut self, field: &str, message: &str) {
        self.0.entry(field.to_owned()).or_default().push(message.to_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Puts each of the errors of an edit beside its field of `form`.
    pub fn sort_in(&mut self, error: &Error, form: &Form, subject: &Subject<'_>) {
        for found in &error.0 {
            let key = found.key.as_deref().unwrap_or_default();
            let mut words = reworded(&found.message);
            for help in found.help.iter().map(|help| reworded(help)).filter(|help| !help.is_empty()) {
                words += &format!("; {help}");
            }
            match field_of(found, form, subject) {
                // What follows from a field that could not be read is no news.
                Some(field) if self.0.get(&field).is_some_and(|earlier| earlier[0].starts_with("enter ")) => {}
                Some(field) => self.add(&field, &words),
                None if key.is_empty() => self.add("form", &words),
                None => self.add("form", &format!("`{key}`: {words}")),
            }
        }
    }
}

/// The label of the field for a key, such as "Disk size" for `diskSize`.
pub fn title_of(key: &str) -> String {
    let name = key.rsplit('.').next().unwrap_or_default();
    let mut words: Vec<String> = Vec::new();
    for letter in name.replace("MiB", "Mib").replace("GiB", "Gib").replace("CPU", "Cpu").chars() {
        match words.last_mut() {
            Some(word) if !letter.is_uppercase() => word.push(letter),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    let spelled = words.iter().map(|word| match word.as_str() {
        "min" => "minimum",
        "max" => "maximum",
        "replicas" => "nodes",
        "num" => "number of",
        "cpu" => "CPU",
        "cpus" => "CPUs",
        "gpu" => "GPU",
        "mib" => "in MiB",
        "gib" => "in GiB",
        word => word,
    });
    capital(&text::join(spelled, " "))
}

/// `words` with a capital letter at their start.
pub fn capital(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A message for the terminal in the page's words: without its sentences about flags and commands, and with a field's
/// label in place of its key.
pub fn reworded(message: &str) -> String {
    const KEYS: [&str; 4] = ["minReplicas", "maxReplicas", "nodeUpdates", "instanceType"];
    let is_for_the_page = |sentence: &&str| !sentence.contains(" --") && !sentence.contains("`poolctl groups");
    let kept: String = message.split_inclusive("? ").filter(is_for_the_page).collect();
    let labelled = |word: &str| match word.trim_end_matches([':', ',']) {
        key if KEYS.contains(&key) => format!("“{}”{}", title_of(key), &word[key.len()..]),
        _ => word.to_owned(),
    };
    text::join(kept.trim_end().split(' ').map(labelled), " ")
}

fn field_of(found: &Diagnostic, form: &Form, subject: &Subject<'_>) -> Option<String> {
    let (key, group) = (found.key.as_deref()?, format!("nodeGroups.{}", subject.group));
    if key == group {
        // Other errors of a whole group are about its size in resources.
        return (form.texts.contains_key("name") && found.message.contains(subject.group)).then(|| "name".to_owned());
    }
    // One pool's values have the group's keys at their top.
    let own = key.strip_prefix(&format!("{group}.")).unwrap_or(key);
    let own = own.strip_prefix(&format!("nodes.{}.", subject.node)).unwrap_or(own);
    let (first, rest) = own.split_once(['.', '[']).unwrap_or((own, ""));
    let field = match first {
        "minReplicas" | "maxReplicas" | "replicas" if form.text("sizing") == "fixed" => "replicas",
        "minReplicas" | "replicas" => "min",
        "maxReplicas" => "max",
        "instanceType" | "machineConfig" => "machine",
        "defaultNodeGroup" => "default",
        "roles" => "roles",
        "labels" | "taints" => return row_of(first, rest, found, form, subject),
        _ if subject.choices.gpus_key.is_some_and(|gpus| own.starts_with(gpus)) => {
            return row_of("gpus", rest, found, form, subject);
        }
        _ => own,
    };
    form.texts.contains_key(field).then(|| field.to_owned())
}

/// The row of `list` that an error is about, or else the whole list. `rest` is what follows the list in its key.
fn row_of(list: &str, rest: &str, found: &Diagnostic, form: &Form, subject: &Subject<'_>) -> Option<String> {
    let index = rest.split_once(']').and_then(|(index, _)| index.parse::<usize>().ok());
    let row = form.lists.get(list)?.iter().position(|row| match (list, index) {
        ("labels", _) => row.key == rest,
        ("taints", Some(index)) => subject.taints.get(index) == Some(&row.to_taint()),
        ("taints", None) => {
            let equals = if row.value.is_empty() { "" } else { "=" };
            found.message.ends_with(&format!(" {}{equals}{}:{}", row.key, row.value, row.effect))
        }
        _ => found.message.contains(&format!("\"{}\"", text::brief(&row.key))),
    });
    Some(row.map_or(list.to_owned(), |row| format!("{list}-{row}")))
}
