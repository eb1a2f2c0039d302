//! A plan as JSON.

use poolctl_base::parallel;
use poolctl_base::yaml::{FieldPath, Node};
use poolctl_planner::Action;
use poolctl_planner::plan::{Finding, Machines, Surge};
use serde::Serialize;

use super::outlook::{self, EstimateWords, RiskWords};
use super::reasons::lesser_actions;
use super::{View, notes};
use crate::ops::approvals::Review;
use crate::ops::plan::{Cause, Covered};
use crate::ops::plan::{PlanRow, Totals};

#[derive(Serialize)]
struct Report<'a> {
    pools: Vec<Row<'a>>,
    totals: &'a Totals,
    coverage: &'a [Covered],
    warnings: Vec<String>,
}

impl View<'_> {
    pub fn json(&self) -> String {
        let pools = parallel::map(self.rows().collect(), Row::of);
        crate::report::json(Report {
            pools,
            totals: &self.plan.totals,
            coverage: &self.plan.coverage,
            warnings: self.warning_lines(),
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    name: &'a str,
    namespace: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    destination: Option<&'a str>,
    kind: &'a str,
    action: Action,
    also: Vec<Action>,
    /// The keys of the values that bring about `action`.
    causes: Vec<&'a str>,
    values: &'a [Cause],
    changes: Vec<Field<'a>>,
    machines: Machines,
    surge: &'a Surge,
    spelling_only: bool,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<Approved<'a>>,
    risks: Vec<RiskWords>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<EstimateWords>,
}

#[derive(Serialize)]
struct Approved<'a> {
    reason: &'a str,
    file: Option<&'a str>,
}

#[derive(Serialize)]
struct Field<'a> {
    action: Action,
    object: String,
    field: &'a FieldPath,
    from: &'a Node,
    to: &'a Node,
}

impl<'a> Row<'a> {
    fn of(pool: &'a PlanRow) -> Self {
        let (action, found) = (pool.action(), &pool.found);
        let field = |change: &'a Finding| Field {
            action: change.action,
            object: format!("{}/{}", change.object.kind, change.object.name),
            field: &change.field,
            from: &change.from,
            to: &change.to,
        };
        let mut notes: Vec<String> = found.notes.iter().map(notes::words).collect();
        notes.extend(pool.outlook.short_drain.map(outlook::short_drain));
        let approved = match &pool.review {
            Review::Approved { reason, file } => Some(Approved { reason, file: file.as_deref() }),
            other => {
                notes.extend(outlook::review_lines(other, true).iter().map(|line| line.trim().to_owned()));
                None
            }
        };
        Self {
            name: &pool.id.name,
            namespace: &pool.id.namespace,
            context: pool.context.as_deref(),
            destination: pool.destination.as_deref(),
            kind: &pool.id.kind,
            action,
            also: lesser_actions(pool),
            causes: pool.causes.iter().filter(|cause| cause.action == action).map(|cause| cause.key.as_str()).collect(),
            values: &pool.causes,
            changes: found.changes.iter().map(field).collect(),
            machines: found.machines,
            surge: &found.surge,
            spelling_only: found.spelling_only,
            notes,
            approval: pool.token(),
            approved,
            risks: pool.outlook.risks.iter().map(outlook::risk).collect(),
            estimate: pool.outlook.estimate.as_ref().map(outlook::estimate),
        }
    }
}
