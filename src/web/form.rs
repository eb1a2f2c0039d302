//! A form's fields as they were typed, and which of them each error belongs to.

use std::collections::BTreeMap;

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::text;
use serde::{Deserialize, Serialize};

use super::http::Fields;
use crate::ops::edit::{Description, Label, Scale, Taint};

/// A form's fields, as they were typed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    pub name: String,
    /// `auto` or `fixed`; empty for a node.
    sizing: String,
    min: String,
    max: String,
    replicas: String,
    machine: String,
    disk: String,
    updates: String,
    /// With commas or spaces between them.
    roles: String,
    labels: Vec<Row>,
    taints: Vec<Row>,
}

/// A label, or with an effect a taint.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Row {
    key: String,
    value: String,
    effect: String,
}

/// The messages of each field, by its name; `labels-0` is the first label, and `form` has the rest.
pub type Errors = BTreeMap<String, Vec<String>>;

/// The field for each key of a group's values.
const FIELDS: [(&str, &str); 10] = [
    ("minReplicas", "min"),
    ("maxReplicas", "max"),
    ("replicas", "replicas"),
    ("instanceType", "machine"),
    ("machineConfig", "machine"),
    ("diskSize", "disk"),
    ("nodeUpdates", "updates"),
    ("roles", "roles"),
    ("labels", "labels"),
    ("taints", "taints"),
];

impl Form {
    pub fn of(description: &Description) -> Self {
        let number = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
        // Both ways to size a group are filled in, so that switching starts from what is there.
        let (sizing, min, max) = match description.scale {
            Some(Scale::Fixed(count)) => ("fixed", Some(count), Some(count)),
            Some(Scale::Bounds { min, max }) => ("auto", min, max),
            None => ("", None, None),
        };
        let label = |label: &Label| Row {
            key: label.key.clone(),
            value: label.value.clone().unwrap_or_default(),
            effect: String::new(),
        };
        let taint =
            |taint: &Taint| Row { key: taint.key.clone(), value: taint.value.clone(), effect: taint.effect.clone() };
        Self {
            name: String::new(),
            sizing: sizing.to_owned(),
            min: number(min),
            max: number(max),
            replicas: number(min),
            machine: description.machine.clone(),
            disk: description.disk_size.clone(),
            updates: description.node_updates.clone(),
            roles: description.roles.join(", "),
            labels: description.labels.iter().map(label).collect(),
            taints: description.taints.iter().map(taint).collect(),
        }
    }

    /// This form with what was sent. A field that the page did not have stays as it is.
    pub fn with(&self, sent: &Fields) -> Self {
        let text = |name: &str, old: &String| sent.find(name).unwrap_or(old).to_owned();
        let has_rows = sent.find("rows").is_some();
        Self {
            name: text("name", &self.name),
            sizing: text("sizing", &self.sizing),
            min: text("min", &self.min),
            max: text("max", &self.max),
            replicas: text("replicas", &self.replicas),
            machine: text("machine", &self.machine),
            disk: text("disk", &self.disk),
            updates: text("updates", &self.updates),
            roles: text("roles", &self.roles),
            labels: if has_rows { rows(sent, "labels") } else { self.labels.clone() },
            taints: if has_rows { rows(sent, "taints") } else { self.taints.clone() },
        }
    }

    /// The form in one hidden field.
    pub fn pack(&self) -> String {
        serde_json::to_string(self).expect("it holds only text")
    }

    pub fn unpack(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn description(&self) -> Result<Description> {
        let scale = match self.sizing.as_str() {
            "" => None,
            "fixed" => Some(Scale::Fixed(number(&self.replicas, "replicas")?)),
            _ => {
                let bounds = diagnostic::all([number(&self.min, "minReplicas"), number(&self.max, "maxReplicas")])?;
                Some(Scale::Bounds { min: Some(bounds[0]), max: Some(bounds[1]) })
            }
        };
        let label = |row: &Row| Label { key: row.key.clone(), value: Some(row.value.clone()) };
        let taint = |row: &Row| Taint { key: row.key.clone(), value: row.value.clone(), effect: row.effect.clone() };
        Ok(Description {
            scale,
            machine: self.machine.clone(),
            disk_size: self.disk.clone(),
            node_updates: self.updates.clone(),
            roles: self.roles.split([',', ' ']).filter(|role| !role.is_empty()).map(str::to_owned).collect(),
            labels: self.labels.iter().map(label).collect(),
            taints: self.taints.iter().map(taint).collect(),
        })
    }

    /// Sorts the errors of an edit to their fields. `place` is the key of what is edited, in a cluster's values.
    pub fn errors(&self, error: &Error, place: &str, is_shown: impl Fn(&str) -> bool) -> Errors {
        let mut errors = Errors::new();
        for found in &error.0 {
            let key = found.key.as_deref().unwrap_or_default();
            let field = self.field_of(key, place, found).filter(|field| is_shown(field));
            let mut words = text::join([&found.message].into_iter().chain(&found.help), "; ");
            if field.is_none() && !key.is_empty() {
                words = format!("{key}: {words}");
            }
            errors.entry(field.unwrap_or("form".to_owned())).or_default().push(words);
        }
        errors
    }

    fn field_of(&self, key: &str, place: &str, found: &Diagnostic) -> Option<String> {
        if key == place {
            return Some("name".to_owned());
        }
        // One pool's values have the group's keys at their top.
        let in_pool = place.split_once(".nodes.").map(|(_, node)| format!("nodes.{node}."));
        let own = key.strip_prefix(&format!("{place}.")).or_else(|| key.strip_prefix(&in_pool?)).unwrap_or(key);
        let (first, rest) = own.split_once(['.', '[']).unwrap_or((own, ""));
        let (_, field) = FIELDS.iter().find(|(key, _)| *key == first)?;
        let row = match *field {
            "min" | "max" | "replicas" if self.sizing == "fixed" => return Some("replicas".to_owned()),
            "replicas" => return Some("min".to_owned()),
            "labels" => self.labels.iter().rposition(|row| row.key == rest),
            // The file can have the taints in another order, so a row is known by what it says.
            "taints" => found.span.as_ref().and_then(|span| {
                let written = span.text().trim_matches(['"', '\'']);
                self.taints
                    .iter()
                    .rposition(|row| if rest.ends_with("key") { row.key == written } else { row.value == written })
            }),
            _ => None,
        };
        Some(row.map_or((*field).to_owned(), |row| format!("{field}-{row}")))
    }
}

/// The rows of the list `name` that are not blank.
fn rows(sent: &Fields, name: &str) -> Vec<Row> {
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

fn number(text: &str, key: &str) -> Result<u32> {
    text.parse().map_err(|_| Diagnostic::error("enter a whole number, 0 or more").key(key).into())
}
