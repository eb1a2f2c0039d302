//! A form's fields as they were typed.

mod errors;
mod merge;

use std::collections::BTreeMap;

pub use errors::{Errors, Subject, capital, reworded, title_of};
use serde::{Deserialize, Serialize};

use super::http::Fields;
use crate::ops::edit::{Choices, Description, Label, MOST_GPUS, Scale, Taint};

/// The fields that say how many nodes a group has. `sizing` is `auto` or `fixed`.
const SIZE: [&str; 4] = ["sizing", "min", "max", "replicas"];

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

/// A form's fields, as they were typed. It has just those that its page shows.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    texts: BTreeMap<String, String>,
    /// `gpus`, `labels` and `taints`.
    lists: BTreeMap<String, Vec<Row>>,
}

/// A label; with an effect, a taint; or a GPU's name and how many there are of it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Row {
    key: String,
    value: String,
    effect: String,
}

impl Row {
    fn to_taint(&self) -> Taint {
        Taint { key: self.key.clone(), value: self.value.clone(), effect: self.effect.clone() }
    }
}

impl Form {
    pub fn of(description: &Description, task: Task, choices: &Choices) -> Self {
        let mut form = Self::default();
        if task == Task::Add {
            form.set("name", "");
        }
        if matches!(task, Task::Add | Task::Edit | Task::Scale) {
            form.set_size(description.scale);
        }
        if matches!(task, Task::Add | Task::Edit) {
            form.texts.extend(description.fields.clone());
            form.set("machine", &description.machine);
            form.set("roles", &description.roles.join(", "));
            if choices.has_extensions {
                form.set("default", if description.is_default { "yes" } else { "" });
            }
            if choices.gpus_key.is_some() {
                let same = description.gpus.chunk_by(|one, next| one == next);
                let row =
                    |same: &[String]| Row { key: same[0].clone(), value: same.len().to_string(), ..Row::default() };
                form.lists.insert("gpus".to_owned(), same.map(row).collect());
            }
        }
        if matches!(task, Task::Add | Task::Edit | Task::Node) && choices.has_extensions {
            let label = |Label { key, value }| Row { key, value: value.unwrap_or_default(), effect: String::new() };
            let taint = |Taint { key, value, effect }| Row { key, value, effect };
            form.lists.insert("labels".to_owned(), description.labels.iter().cloned().map(label).collect());
            form.lists.insert("taints".to_owned(), description.taints.iter().cloned().map(taint).collect());
        }
        form
    }

    /// Both ways to size a group are filled in, so that switching starts from what is there.
    fn set_size(&mut self, scale: Option<Scale>) {
        let (min, max) = match scale {
            Some(Scale::Fixed(count)) => (Some(count), Some(count)),
            Some(Scale::Bounds { min, max }) => (min, max),
            None => (None, None),
        };
        self.set("sizing", if min == max { "fixed" } else { "auto" });
        for (name, number) in [("min", min), ("max", max), ("replicas", min)] {
            self.set(name, &number.map(|number| number.to_string()).unwrap_or_default());
        }
    }

    fn set(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), text.to_owned());
    }

    /// Empty if the form has no such field.
    pub fn text(&self, name: &str) -> &str {
        self.texts.get(name).map_or("", String::as_str)
    }

    fn rows(&self, list: &str) -> &[Row] {
        self.lists.get(list).map_or(&[], Vec::as_slice)
    }

    fn roles(&self) -> Vec<String> {
        self.text("roles").split([',', ' ']).filter(|role| !role.is_empty()).map(str::to_owned).collect()
    }

    /// This form with what was sent. A field that was not sent stays as it is.
    pub fn with(&self, sent: &Fields) -> Self {
        let mut form = self.clone();
        for (name, text) in &mut form.texts {
            // A checkbox follows a hidden field of its name, which is all that is sent while it is not checked.
            if let Some(typed) = sent.all(name).last() {
                typed.clone_into(text);
            }
        }
        for (name, rows) in form.lists.iter_mut().filter(|(name, _)| sent.all("rows").any(|list| list == *name)) {
            *rows = sent_rows(sent, name);
        }
        form
    }

    /// The form in one hidden field.
    pub fn pack(&self) -> String {
        serde_json::to_string(self).expect("it holds only text")
    }

    pub fn unpack(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    /// `now` with what this form says. A field that cannot be read goes to `errors` and stays as it is, so that the
    /// others are still checked.
    pub fn describe(&self, now: &Description, errors: &mut Errors) -> Description {
        let mut description = now.clone();
        for (key, text) in description.fields.iter_mut().filter(|(key, _)| self.texts.contains_key(*key)) {
            self.text(key).clone_into(text);
        }
        if self.texts.contains_key("sizing") {
            description.scale = self.scale(errors).or(now.scale.filter(|_| !self.texts.contains_key("name")));
        }
        if self.texts.contains_key("machine") {
            description.machine = self.text("machine").to_owned();
            description.roles = self.roles();
        }
        if self.texts.contains_key("default") {
            description.is_default = !self.text("default").is_empty();
        }
        if self.lists.contains_key("gpus") {
            description.gpus = self.gpus(errors);
        }
        if self.lists.contains_key("labels") {
            let label = |row: &Row| Label { key: row.key.clone(), value: Some(row.value.clone()) };
            description.labels = self.unique_rows("labels", errors).into_iter().map(label).collect();
            description.taints = self.unique_rows("taints", errors).into_iter().map(Row::to_taint).collect();
        }
        description
    }

    fn scale(&self, errors: &mut Errors) -> Option<Scale> {
        let mut number = |name: &str| {
            let number = self.text(name).parse().ok();
            if number.is_none() {
                errors.add(name, "enter a whole number, 0 or more");
            }
            number
        };
        if self.text("sizing") == "fixed" {
            return number("replicas").map(Scale::Fixed);
        }
        let (min, max) = (number("min"), number("max"));
        min.and(max).map(|_| Scale::Bounds { min, max })
    }

    fn gpus(&self, errors: &mut Errors) -> Vec<String> {
        let mut gpus = Vec::new();
        for (index, row) in self.rows("gpus").iter().enumerate() {
            match if row.value.is_empty() { Ok(1) } else { row.value.parse() } {
                _ if row.key.is_empty() => errors.add(&format!("gpus-{index}"), "enter the GPU's name"),
                Ok(count @ 1..=MOST_GPUS) => gpus.extend(vec![row.key.clone(); count]),
                _ => errors.add(&format!("gpus-{index}"), &format!("enter a count from 1 to {MOST_GPUS}")),
            }
        }
        gpus
    }

    /// As a change, the second of two rows with one key would silently win.
    fn unique_rows(&self, list: &str, errors: &mut Errors) -> Vec<&Row> {
        let mut unique: Vec<&Row> = Vec::new();
        for (index, row) in self.rows(list).iter().enumerate() {
            if unique.iter().any(|earlier| earlier.key == row.key && earlier.effect == row.effect) {
                errors.add(&format!("{list}-{index}"), "this is listed twice; remove one of the two");
            } else {
                unique.push(row);
            }
        }
        unique
    }
}

/// The rows of the list `name` that are not blank.
fn sent_rows(sent: &Fields, name: &str) -> Vec<Row> {
    let [keys, values, effects] = ["key", "value", "effect"].map(|part| format!("{name}.{part}"));
    let (mut values, mut effects) = (sent.all(&values), sent.all(&effects));
    let mut rows = Vec::new();
    for key in sent.all(&keys) {
        let (value, effect) = (values.next().unwrap_or_default(), effects.next().unwrap_or_default());
        if !key.is_empty() || !value.is_empty() {
            rows.push(Row { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() });
        }
    }
    rows
}
