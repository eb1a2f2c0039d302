//! What a plan adds where a side is a chart: chance, lookups that nobody answered, and the lines behind an upgrade.

mod chance;
mod lines;
mod lookups;

pub use chance::settle_chance;
use poolctl_chart::Cluster;

use super::{PoolPlan, Recipe, Side};
use crate::ops::charts::Draft;

/// What a recipe of a chart has besides its renderer.
#[derive(Clone, Copy)]
pub struct Charted<'a> {
    pub draft: &'a Draft,
    pub cluster: &'a dyn Cluster,
}

/// Goes over the rows of each release that a chart renders on the new side, once their causes are known.
pub fn annotate(rows: &mut [PoolPlan], old: &Side<'_>, new: &Side<'_>) {
    for recipe in &new.recipes {
        let Some(charted) = recipe.chart else { continue };
        let is_same = |other: &&Recipe<'_>| other.namespace == recipe.namespace && other.release == recipe.release;
        let earlier = old.recipes.iter().find(is_same).and_then(|earlier| earlier.chart);
        let is_own = |row: &&mut PoolPlan| row.id.namespace == recipe.namespace && recipe.owners.contains(&row.id.name);
        let mut own: Vec<&mut PoolPlan> = rows.iter_mut().filter(is_own).collect();
        for row in &mut own {
            chance::explain(row, charted.draft);
        }
        lines::locate(&mut own, earlier, charted);
        lookups::doubt(&mut own, earlier, charted);
    }
}
