//! Where Cozystack's own chart would not do what poolctl does with the same values.
//!
//! poolctl fills in keys that the chart's schema requires, takes nulls and numbers that it refuses,
//! and has fields that it lacks. That matters only where the chart will render the values.

use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::yaml::{Node, Value};

use super::input::top_level;
use super::reader::{Field, Place, Shape};
use super::target::Target;
use crate::render::profile::BuiltInChart;

/// A value that Cozystack's own chart would treat differently.
pub struct Difference {
    pub place: Place,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The chart has no such field, and renders as if it were not there.
    Ignored,
    /// The chart's schema refuses the values for one of these.
    Missing,
    Null,
    Number,
    /// The chart refuses single sign-on unless the platform says that it has it.
    NoPlatformOidc,
    /// A default group is removed with a null that Cozystack's API does not keep.
    ReturningGroup,
}

impl Difference {
    pub fn warning(&self) -> Diagnostic {
        self.place.warning(self.message()).help(self.help())
    }

    pub fn error(&self) -> Diagnostic {
        self.place.error(self.message()).help(self.help())
    }

    fn message(&self) -> String {
        let key = &self.place.key;
        match self.kind {
            Kind::Ignored => format!("Cozystack's chart ignores {key}"),
            Kind::Missing => format!("Cozystack's chart refuses values without {key}"),
            Kind::Null => format!("Cozystack's chart refuses null for {key}"),
            Kind::Number => format!("Cozystack's chart refuses this number for {key}"),
            Kind::NoPlatformOidc => "Cozystack's chart refuses System without _cluster.oidc-enabled".to_owned(),
            Kind::ReturningGroup => format!("null does not last for {key} in a Kubernetes resource"),
        }
    }

    fn help(&self) -> &'static str {
        match self.kind {
            Kind::Ignored => "it has effect only where poolctl renders the values; under the chart the objects differ",
            Kind::Missing => "write it out; `poolctl values --all` shows the default that poolctl uses",
            Kind::Null => "leave the key out, or give it a value",
            Kind::Number => "put it in quotes",
            Kind::NoPlatformOidc => "turn OIDC on for the platform, or use CustomConfig",
            Kind::ReturningGroup => {
                "the next edit brings the group back with default values: use it as one of your groups instead"
            }
        }
    }
}

/// Every difference for `values`, which are those of `chart` under the profile of `target`.
pub fn differences(values: &Node, chart: BuiltInChart, target: &Target) -> Vec<Difference> {
    let mut search = Search { target, found: Vec::new() };
    let top = Place::default();
    for field in top_level(chart).into_iter().flatten() {
        // The schema says nothing of the platform's keys or of ours, and Helm drops a null at the top.
        if !field.key.starts_with('_') && field.key != "poolctl" && !values.get(field.key).is_null() {
            search.field(field, values, &top);
        }
    }
    let keeps = values.at("poolctl.keepTemplates");
    if keeps.as_bool() == Some(true) {
        search.add(Kind::Ignored, top.child("poolctl.keepTemplates", keeps));
    }
    if chart == BuiltInChart::Cluster {
        search.required_keys(values.get("nodeGroups"));
        let (mode, platform) = (values.at("oidc.mode"), values.get("_cluster"));
        if mode.text() == "System" && !platform.is_empty() && !platform.has("oidc-enabled") {
            search.add(Kind::NoPlatformOidc, top.child("oidc.mode", mode));
        }
    }
    search.found
}

/// The differences for a resource's values. What a flag sets is a question, and never reaches the chart.
pub(super) fn warnings(target: &Target) -> Vec<Diagnostic> {
    let found = differences(&target.given.values, target.chart, target);
    let is_in_file = |found: &&Difference| found.place.span.as_ref().is_some_and(|span| span.line().is_some());
    found.iter().filter(is_in_file).map(Difference::warning).collect()
}

struct Search<'a> {
    target: &'a Target,
    found: Vec<Difference>,
}

impl Search<'_> {
    fn add(&mut self, kind: Kind, place: Place) {
        self.found.push(Difference { place, kind });
    }

    fn field(&mut self, field: &Field, parent: &Node, parent_place: &Place) {
        let (profile, node) = (self.target.profile, parent.get(field.key));
        if field.gate.is_open(profile, false) {
            self.value((field.shape)(), node, parent_place.child(field.key, node));
        } else if field.gate.is_open(profile, self.target.extensions) && !node.is_empty() {
            self.add(Kind::Ignored, parent_place.of_key(field.key, node));
        }
    }

    fn value(&mut self, shape: Shape, node: &Node, place: Place) {
        match (shape, &node.value) {
            (_, Value::Null) => self.null(place),
            (Shape::Text | Shape::TextOrNumber, Value::Int(_) | Value::Float(_)) => self.add(Kind::Number, place),
            (Shape::Quantity, Value::Float(number)) if number.fract() != 0.0 => self.add(Kind::Number, place),
            (Shape::Section { fields, .. }, _) => {
                for field in fields.iter().filter(|field| node.has(field.key)) {
                    self.field(field, node, &place);
                }
            }
            (Shape::Map(inner), _) => {
                for (key, item) in node.entries() {
                    self.value(inner(), item, place.child(key, item));
                }
            }
            (Shape::List(inner), _) => {
                for (index, item) in node.items().iter().enumerate() {
                    self.value(inner(), item, place.item(index, item));
                }
            }
            _ => {}
        }
    }

    fn null(&mut self, place: Place) {
        let profile = self.target.profile;
        let is_nullable = profile.chart.as_ref().is_some_and(|chart| chart.nullable.contains(&place.key));
        let is_default_group = place
            .key
            .strip_prefix("nodeGroups.")
            .is_some_and(|name| profile.defaults.cluster.get("nodeGroups").has(name));
        let is_application = self.target.given.resource.as_ref().is_some_and(|resource| resource.is_application);
        if !is_nullable {
            self.add(Kind::Null, place);
        } else if is_default_group && is_application {
            self.add(Kind::ReturningGroup, place);
        }
    }

    /// The schema requires each key of a group that poolctl has a default for.
    fn required_keys(&mut self, groups: &Node) {
        let defaults = &self.target.profile.defaults;
        for (name, group) in groups.entries() {
            // The chart's own values complete a default group.
            if group.as_map().is_none() || defaults.cluster.get("nodeGroups").has(name) {
                continue;
            }
            let place = Place::default().missing("nodeGroups").of_key(name, group);
            for (key, _) in defaults.group.entries().filter(|(key, _)| !group.has(key)) {
                self.add(Kind::Missing, place.missing(key));
            }
        }
    }
}
