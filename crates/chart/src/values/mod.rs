//! From the values that a user gives to those that each chart's templates see.

mod coalesce;
mod members;
mod plain_schema;
mod schema;
mod table;

pub use members::Member;
use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::yaml::Node;
pub use schema::Schema;
use table::Item;
pub use table::Table;

use super::Chart;

/// The charts that take part in a render, and all their values.
pub struct Combined<'a> {
    pub root: Member<'a>,
    pub values: Table<'a>,
}

impl<'a> Combined<'a> {
    pub fn new(chart: &'a Chart, given: &'a Node) -> Result<Self> {
        let values = Table::of(given);
        let root = Member::tree(chart, &values)?;
        coalesce::complete(&root, &values, coalesce::Nulls::Delete)?;
        Ok(Self { root, values })
    }

    /// Checks each chart's values against its `values.schema.json`.
    pub fn validate(&self) -> Result<()> {
        let mut errors = Vec::new();
        validate(&self.root, &self.values, "", &mut errors)?;
        diagnostic::none(errors)
    }
}

fn validate(member: &Member<'_>, values: &Table<'_>, prefix: &str, errors: &mut Vec<Diagnostic>) -> Result<()> {
    if let Some(schema) = &member.chart.schema {
        errors.extend(schema.violations(values, prefix)?);
    }
    for child in &member.children {
        if let Some(Item::Table(own)) = values.get(child.name) {
            validate(child, &own, &format!("{prefix}{}.", child.name), errors)?;
        }
    }
    Ok(())
}
