//! How the values that a user gives meet the defaults of a chart and of its subcharts.

use poolctl_base::diagnostic::{Diagnostic, Result};

use super::members::Member;
use super::table::{Item, Table};
use crate::{HelmVersion, reads};

/// What a null does to the default below it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// Both go. From Helm 4.2 on, nulls among the defaults go too.
    Delete,
    /// It stays, so that it can delete in a later step.
    Keep,
}

/// Completes `values` for `member`, and under each subchart's name for that subchart.
pub fn complete<'a>(member: &Member<'a>, values: &Table<'a>, nulls: Nulls) -> Result<()> {
    fill_from_chart(member, values, nulls);
    for child in &member.children {
        let own = match values.get(child.name) {
            None => Table::default(),
            Some(Item::Table(own)) => own,
            Some(other) => {
                let problem = format!("the values of the subchart \"{}\" must be a map", child.name);
                let span = other.as_leaf().and_then(|node| node.span());
                return Err(Diagnostic::error(problem).at(span).key(child.name).into());
            }
        };
        values.insert(child.name, Item::Table(own.clone()));
        hand_down_globals(values, &own);
        complete(child, &own, nulls)?;
    }
    Ok(())
}

/// The top level has rules of its own: a null there deletes even a default that is null.
fn fill_from_chart<'a>(member: &Member<'a>, values: &Table<'a>, nulls: Nulls) {
    let deleting = nulls == Nulls::Delete;
    for (key, default) in member.defaults().listed() {
        match (values.get(key), default) {
            (None, default) if deleting && default.is_dropped() => {}
            (None, default) => {
                if deleting && let Item::Table(table) = &default {
                    table.drop_nulls();
                }
                values.insert(key, default);
            }
            (Some(given), _) if deleting && given.is_null() => values.remove(key),
            (Some(Item::Table(given)), Item::Table(default)) => {
                // A null under a subchart's name is meant for that subchart's own default.
                if deleting && member.children.iter().all(|child| child.name != key) {
                    default.drop_nulls();
                    fill(&given, &default, Nulls::Delete);
                } else {
                    fill(&given, &default, Nulls::Keep);
                }
            }
            (Some(_), _) => {}
        }
    }
}

/// Gives `upper` what only `lower` has, at every depth. The two then share those entries.
pub fn fill<'a>(upper: &Table<'a>, lower: &Table<'a>, nulls: Nulls) {
    let below = lower.listed();
    // Helm 4 also writes the nulls into the lower table, which shows where that table is still in use.
    for (key, item) in upper.listed() {
        if item.is_null() && reads::helm() > HelmVersion::V3_19 {
            lower.insert(key, item);
        }
    }
    for (key, default) in below {
        match (upper.get(key), default) {
            (None, default) => upper.insert(key, default),
            (Some(Item::Table(given)), Item::Table(default)) => fill(&given, &default, nulls),
            (Some(given), default) => {
                // In Helm 4 a null stays over a default that is null.
                let is_deleted = || !default.is_null() || reads::helm() == HelmVersion::V3_19;
                if nulls == Nulls::Delete && given.is_null() && is_deleted() {
                    upper.remove(key);
                }
            }
        }
    }
}

/// The parent's globals win over the child's, except where only one of the two is a map.
fn hand_down_globals<'a>(parent: &Table<'a>, child: &Table<'a>) {
    let globals = |values: &Table<'a>| values.get("global").map_or(Some(Table::default()), Item::into_table);
    let (Some(inherited), Some(own)) = (globals(parent), globals(child)) else { return };
    for (key, item) in inherited.listed() {
        match (item, own.get(key)) {
            (Item::Table(table), None) => own.insert(key, Item::Table(table.shallow_copy())),
            (Item::Table(table), Some(Item::Table(existing))) => {
                let merged = table.shallow_copy();
                fill(&merged, &existing, Nulls::Keep);
                own.insert(key, Item::Table(merged));
            }
            (Item::Table(_), Some(_)) | (_, Some(Item::Table(_))) => {}
            (leaf, _) => own.insert(key, leaf),
        }
    }
    child.insert("global", Item::Table(own));
}
