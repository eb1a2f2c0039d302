//! The file of one approval.

use std::path::Path;

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::OwnerId;

use crate::ops::plan::PlanRow;
use crate::sources::disk::Disk;

const VERSION: i64 = 1;
const KEYS: [&str; 10] =
    ["version", "pool", "namespace", "managementCluster", "kind", "reason", "actions", "changes", "token", "repeat"];

/// Leave for one row of a plan to pass the gate. All but its reason must fit the row, so a reviewer can trust what it says.
#[derive(Clone, Debug, PartialEq)]
pub struct Approval {
    pub id: OwnerId,
    pub management_cluster: Option<String>,
    pub reason: String,
    pub actions: Vec<String>,
    pub changes: Vec<String>,
    pub token: String,
    /// How many spent approvals of the very same change there were. It tells this file from those.
    pub repeat: i64,
}

impl Approval {
    /// None for a row that needs no approval.
    pub fn of(row: &PlanRow, reason: &str) -> Option<Self> {
        Some(Self {
            token: row.token()?,
            id: row.id.clone(),
            management_cluster: row.management_cluster(),
            reason: reason.to_owned(),
            actions: row.approvable_actions().iter().map(|action| action.word().to_owned()).collect(),
            changes: row.approvable_changes(),
            repeat: 0,
        })
    }

    pub fn is_about(&self, row: &PlanRow) -> bool {
        self.id == row.id && self.management_cluster == row.management_cluster()
    }

    /// How this approval differs from the one that a row needs, in clauses; none if it fits.
    pub fn differences(&self, needed: &Self) -> Vec<String> {
        let mut found = Vec::new();
        if self.actions != needed.actions {
            found.push(format!(
                "it approves {}, and the plan has {}",
                self.actions.join(", "),
                needed.actions.join(", ")
            ));
        }
        let only = |one: &Self, other: &Self| -> Vec<String> {
            one.changes.iter().filter(|line| !other.changes.contains(line)).cloned().collect()
        };
        found.extend(only(needed, self).iter().map(|line| format!("it lacks {line}")));
        found.extend(only(self, needed).iter().map(|line| format!("the plan no longer has {line}")));
        if found.is_empty() && self.token != needed.token {
            found.push("a hidden value has changed since, or something that poolctl can't read".to_owned());
        }
        found
    }

    /// A name that any file system takes.
    pub fn file_name(&self) -> String {
        let plain = |name: &str| -> String {
            name.chars().take(63).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect()
        };
        let mut parts = vec![plain(&self.id.namespace), plain(&self.id.name), self.token[..8].to_owned()];
        parts.extend((self.repeat > 0).then(|| self.repeat.to_string()));
        parts.retain(|part| !part.is_empty());
        format!("{}.{}", parts.join("-"), super::ENDING)
    }

    /// `remarks` are what the plan says of the row, and become comments.
    pub fn text(&self, remarks: &[String]) -> String {
        let list =
            |lines: &[String]| Node::from(lines.iter().map(|line| Node::from(line.as_str())).collect::<Vec<_>>());
        let values = [
            VERSION.into(),
            self.id.name.as_str().into(),
            self.id.namespace.as_str().into(),
            self.management_cluster.as_deref().map(Node::from).unwrap_or_default(),
            self.id.kind.as_str().into(),
            self.reason.as_str().into(),
            list(&self.actions),
            list(&self.changes),
            self.token.as_str().into(),
            if self.repeat > 0 { self.repeat.into() } else { Node::default() },
        ];
        let data = Node::from_entries(KEYS.into_iter().zip(values).filter(|(_, value)| !value.is_empty()));
        // YAML ends a comment at any of these.
        let one_line = |remark: &String| text::visible(remark).replace(['\n', '\u{2028}', '\u{2029}', '\u{feff}'], " ");
        let comments: String = remarks.iter().map(|remark| format!("#   {}\n", one_line(remark))).collect();
        format!(
            "# Lets one change through poolctl's gate. When it was written, the plan said:\n{comments}{}",
            yaml::to_file(&data)
        )
    }

    pub fn read(disk: &Disk, path: &Path) -> Result<Self> {
        let data = yaml::load_one(&disk.source(path, SourceKind::Values)?)?;
        let fault = |key: &str, problem: &str| -> Error {
            let error = Diagnostic::error(format!("the approval {} {problem}", disk.name(path)))
                .at(data.get(key).span())
                .key(key);
            error.help("remove the file, and write it again with `poolctl approve`").into()
        };
        if data.get("version").as_i64() != Some(VERSION) {
            return Err(fault("version", "needs `version: 1`"));
        }
        if let Some((key, _)) = data.entries().find(|(key, _)| !KEYS.contains(key)) {
            return Err(fault(key, "has a key that is not known"));
        }
        let string = |key: &str| {
            data.get(key).as_str().map(str::to_owned).ok_or_else(|| fault(key, &format!("needs text for `{key}`")))
        };
        let strings = |key: &str| {
            let lines: Option<Vec<String>> =
                data.get(key).items().iter().map(|line| line.as_str().map(str::to_owned)).collect();
            let is_list = data.get(key).as_list().is_some() || data.get(key).is_null();
            lines.filter(|_| is_list).ok_or_else(|| fault(key, &format!("needs a list of text for `{key}`")))
        };
        Ok(Self {
            id: OwnerId { namespace: string("namespace")?, name: string("pool")?, kind: string("kind")? },
            management_cluster: data.has("managementCluster").then(|| string("managementCluster")).transpose()?,
            reason: string("reason")?,
            actions: strings("actions")?,
            changes: strings("changes")?,
            token: string("token")?,
            repeat: data.get("repeat").as_i64().unwrap_or(0),
        })
    }
}
