//! What an edit of some fields does.

use std::cmp::Ordering;

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node};
use serde::Deserialize;

use crate::Action;
use crate::version::{Version, VersionRange};

/// What an edit of some fields of one kind does.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    fields: Vec<String>,
    pub action: Action,
    /// The sorts of change that it is about; all of them if empty.
    #[serde(default)]
    change: Vec<EditSort>,
    /// A test of the old object, and one of the new.
    was: Option<FieldTest>,
    when: Option<FieldTest>,
    #[serde(default)]
    pub versions: VersionRange,
    /// What to tell the user.
    pub why: Option<String>,
}

/// A test of one field of an object. With a `*` in its path, it holds if it does for any that is there.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct FieldTest {
    field: String,
    is: Option<Node>,
    is_not: Option<Node>,
    is_set: Option<bool>,
}

impl FieldTest {
    fn holds(&self, body: &Node) -> bool {
        let found = body.select(&self.field);
        if found.is_empty() {
            return self.is_met_by(&Node::default());
        }
        found.iter().any(|(_, value)| self.is_met_by(value))
    }

    fn is_met_by(&self, value: &Node) -> bool {
        self.is.as_ref().is_none_or(|wanted| value == wanted)
            && self.is_not.as_ref().is_none_or(|unwanted| value != unwanted)
            && self.is_set.is_none_or(|is_set| is_set != value.is_null())
    }
}

/// The way in which a field changes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EditSort {
    Added,
    Removed,
    Edited,
    /// These two are for numbers and versions.
    Raised,
    Lowered,
}

impl EditSort {
    fn describes(self, change: &FieldChange) -> bool {
        match self {
            Self::Added => change.old.is_null(),
            Self::Removed => change.new.is_null(),
            Self::Edited => !change.old.is_null() && !change.new.is_null(),
            Self::Raised => order(change) == Some(Ordering::Less),
            Self::Lowered => order(change) == Some(Ordering::Greater),
        }
    }
}

/// How the old value stands to the new.
fn order(change: &FieldChange) -> Option<Ordering> {
    if let (Some(old), Some(new)) = (change.old.as_f64(), change.new.as_f64()) {
        return old.partial_cmp(&new);
    }
    Some(Version::parse(change.old.text())?.cmp(&Version::parse(change.new.text())?))
}

impl Rule {
    /// Whether the rule is about `change`, whose path from the body is `field`. It doesn't look at versions.
    pub fn fits(&self, field: &FieldPath, change: &FieldChange, old_body: &Node, new_body: &Node) -> bool {
        self.fields.iter().any(|pattern| field.is_within(pattern))
            && (self.change.is_empty() || self.change.iter().any(|sort| sort.describes(change)))
            && self.was.as_ref().is_none_or(|test| test.holds(old_body))
            && self.when.as_ref().is_none_or(|test| test.holds(new_body))
    }
}
