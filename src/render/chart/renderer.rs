//! A chart as a [`Renderer`].

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::{FieldPath, Node, Segment};
use poolctl_chart::{Chance, Cluster};
use poolctl_planner::k8s::Rendered;

use super::ChartRelease;
use crate::render::{Declaration, Label, Renderer};
use crate::values;

/// Renders `release` anew, with other values.
pub struct ChartRenderer<'a> {
    pub release: &'a ChartRelease,
    pub cluster: &'a dyn Cluster,
    pub chance: Chance,
}

impl Renderer for ChartRenderer<'_> {
    fn label(&self) -> Label {
        let chart = &self.release.chart;
        Label { key: "chart", name: format!("{} {}", chart.name(), chart.version()) }
    }

    /// The nulls stay, so that rendering the result deletes the same defaults.
    fn complete(&self, given: &Node) -> Node {
        let mut complete = given.clone();
        values::fill_defaults(
            &mut complete,
            &self.release.chart.values(given, self.release.options.helm).unwrap_or_default(),
        );
        complete
    }

    fn render(&self, values: &Node) -> Result<Vec<Rendered>> {
        let output = self.release.chart.render(values, &self.release.install(self.cluster, self.chance))?;
        Ok(output.resources().map(rendered).collect())
    }

    /// Charts name a pool after its entry in a top-level map or list, so the longest such name that ends the owner's wins.
    fn declarations(&self, values: &Node, owners: &[&str]) -> Vec<Option<Declaration>> {
        let mut entries = Vec::new();
        for (key, collection) in values.entries() {
            for (step, entry) in collection.children().filter(|(_, entry)| entry.as_map().is_some()) {
                let name = step.as_key().unwrap_or(entry.get("name").text()).to_owned();
                let path = FieldPath::default().with(Segment::Key(key.to_owned())).with(step);
                entries.push(Declaration { path, name, note: None });
            }
        }
        let declaration = |owner: &&str| {
            let ends_it = |entry: &&Declaration| {
                owner.strip_suffix(&entry.name).is_some_and(|start| start.is_empty() || start.ends_with('-'))
            };
            entries.iter().filter(ends_it).max_by_key(|entry| entry.name.len()).cloned()
        };
        owners.iter().map(declaration).collect()
    }
}

pub fn rendered(document: &poolctl_chart::Document) -> Rendered {
    Rendered { key: document.key.clone(), text: document.text().to_owned(), file: document.path().to_owned().into() }
}
