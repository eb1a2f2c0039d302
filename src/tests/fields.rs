//! The declared fields as a flat list, for the manual and for tests that must cover every field.

use poolctl_base::yaml::Node;

use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog::Profile;
use crate::render::profile::model::input::top_level;
use crate::render::profile::model::reader::Shape;
use crate::render::profile::model::schema::{about, defaults, resolved};

/// One key, with the path to it. `NAME` stands for any key of a map, and `[]` for any item.
#[derive(Debug)]
pub struct Entry {
    pub path: String,
    pub sort: String,
    pub about: &'static str,
    pub default: Node,
    /// It needs `poolctl.extensions`.
    pub extension: bool,
}

/// Every key of a chart's values under `profile`.
pub fn entries(profile: &Profile, chart: BuiltInChart) -> Vec<Entry> {
    let mut found = Vec::new();
    for fields in top_level(chart) {
        let shape = Shape::Section { fields, open: false };
        list(shape, "", &defaults(chart, profile), false, profile, &mut found);
    }
    found
}

fn list(shape: Shape, path: &str, defaults: &Node, extension: bool, profile: &Profile, found: &mut Vec<Entry>) {
    match resolved(shape, profile) {
        Shape::List(item) => list(item(), &format!("{path}[]"), defaults, extension, profile, found),
        Shape::Map(item) => list(item(), &format!("{path}.NAME"), defaults.get("NAME"), extension, profile, found),
        Shape::Section { fields, .. } => {
            for field in fields.iter().filter(|field| field.gate.is_open(profile, true)) {
                let path = if path.is_empty() { field.key.to_owned() } else { format!("{path}.{}", field.key) };
                let extension = extension || !field.gate.is_open(profile, false);
                let (shape, defaults) = ((field.shape)(), defaults.get(field.key));
                let default = if defaults.is_collection() { Node::default() } else { defaults.clone() };
                found.push(Entry { path: path.clone(), sort: sort(shape), about: about(field), default, extension });
                list(shape, &path, defaults, extension, profile, found);
            }
        }
        _ => {}
    }
}

fn sort(shape: Shape) -> String {
    match shape {
        Shape::Any => "any".to_owned(),
        Shape::Bool => "boolean".to_owned(),
        Shape::Count => "count".to_owned(),
        Shape::Text => "string".to_owned(),
        Shape::Quantity => "quantity".to_owned(),
        Shape::TextOrNumber => "string or number".to_owned(),
        Shape::Choice(words) => words.join(", "),
        Shape::List(item) => format!("list of {}", sort(item())),
        Shape::Map(item) => format!("{} by name", sort(item())),
        Shape::Section { .. } | Shape::Machine => "map".to_owned(),
    }
}
