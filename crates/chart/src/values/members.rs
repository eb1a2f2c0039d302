//! Which subcharts take part in a render, under which names, and what they export to their parents.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::limits;

use super::coalesce::{self, Nulls};
use super::table::{Item, Table};
use crate::load::{Chart, Dependency, satisfies};
use crate::{HelmVersion, reads};

/// A chart in one render. A subchart with two aliases is two members.
pub struct Member<'a> {
    pub chart: &'a Chart,
    /// The chart's name, or its alias.
    pub name: &'a str,
    pub children: Vec<Member<'a>>,
    /// The entries of `dependencies` that are still in force.
    pub dependencies: Vec<&'a Dependency>,
    /// Whether aliases, conditions and tags were applied to `children`.
    pub is_selected: bool,
    /// The defaults once they hold those of the subcharts, and what is imported from them.
    gathered: Option<Table<'a>>,
}

impl<'a> Member<'a> {
    /// The tree of charts that the values `given` ask for.
    pub fn tree(chart: &'a Chart, given: &Table<'a>) -> Result<Self> {
        let mut count = 0;
        let mut root = Self::new(chart, chart.name(), &mut count)?;
        root.select(given, "", &mut count)?;
        root.gather()?;
        Ok(root)
    }

    fn new(chart: &'a Chart, name: &'a str, count: &mut usize) -> Result<Self> {
        *count += 1;
        if *count > limits::SUBCHARTS {
            let problem =
                format!("{}: there are more than the limit of {} subcharts", chart.location, limits::SUBCHARTS);
            return Err(Diagnostic::error(problem).into());
        }
        let children = chart.subcharts.iter().map(|subchart| Self::new(subchart, subchart.name(), count));
        Ok(Self {
            chart,
            name,
            children: children.collect::<Result<_>>()?,
            dependencies: chart.metadata.dependencies().iter().collect(),
            is_selected: false,
            gathered: None,
        })
    }

    /// A copy of the defaults that the caller may change.
    pub fn defaults(&self) -> Table<'a> {
        match &self.gathered {
            Some(gathered) => gathered.deep_copy(),
            None => match &self.chart.first_defaults {
                Some(first) if reads::helm() == HelmVersion::V3_19 => Table::of(first),
                _ => Table::of(&self.chart.defaults),
            },
        }
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// Applies aliases, and drops what is disabled. `prefix` leads from the top of `values` to this chart's own.
    fn select(&mut self, values: &Table<'a>, prefix: &str, count: &mut usize) -> Result<()> {
        if self.chart.metadata.dependencies.is_none() {
            return Ok(());
        }
        self.is_selected = true;
        self.apply_aliases(count)?;
        // A condition can rest on any default, even the subchart's own.
        let values = values.deep_copy();
        coalesce::complete(self, &values, Nulls::Delete)?;
        let (enabled, disabled): (Vec<_>, Vec<_>) =
            self.dependencies.iter().copied().partition(|dependency| is_enabled(dependency, &values, prefix));
        self.dependencies = enabled;
        self.children.retain(|child| disabled.iter().all(|dependency| dependency.known_as() != child.name));
        for child in &mut self.children {
            child.select(&values, &format!("{prefix}{}.", child.name), count)?;
        }
        Ok(())
    }

    /// A subchart that no entry asks for, by name and version, stays under its own name and comes first.
    fn apply_aliases(&mut self, count: &mut usize) -> Result<()> {
        *count -= self.size();
        self.children.retain(|child| !self.dependencies.iter().any(|wanted| fits(child.chart, wanted)));
        *count += self.size();
        for wanted in &self.dependencies {
            if let Some(chart) = self.chart.subcharts.iter().find(|chart| fits(chart, wanted)) {
                let is_again = self.children.iter().any(|child| std::ptr::eq(child.chart, chart));
                if is_again && !can_be_shared(chart) && reads::helm() == HelmVersion::V3_19 {
                    let problem =
                        format!("{} Helm 3's output for a subchart that is used twice and has its own", crate::INEXACT);
                    return Err(wanted.error(problem).into());
                }
                self.children.push(Self::new(chart, wanted.known_as(), count)?);
            }
        }
        Ok(())
    }

    /// Applies `import-values`, from the deepest chart up. The parent's own defaults win over what it imports.
    fn gather(&mut self) -> Result<()> {
        self.children.iter_mut().try_for_each(Self::gather)?;
        if self.dependencies.is_empty() {
            return Ok(());
        }
        let mut defaults = Table::default();
        coalesce::complete(self, &defaults, Nulls::Keep)?;
        let imported = Table::default();
        for dependency in &self.dependencies {
            let name = if self.is_selected { dependency.known_as() } else { &dependency.name };
            for import in &dependency.imports {
                if let Some(Item::Table(exported)) = defaults.at(&format!("{name}.{}", import.child)) {
                    // Helm shares the exported map with the subchart, unless it is empty.
                    let exported = if exported.entries().is_empty() { Table::default() } else { exported };
                    coalesce::fill(&imported, &placed_at(&import.parent, exported), Nulls::Keep);
                }
                if imported.is_deeper_than(limits::DEPTH) {
                    let problem = format!("import-values nests past the limit of {} levels", limits::DEPTH);
                    return Err(dependency.error(problem).help("it may import a map into itself").into());
                }
            }
        }
        if !imported.entries().is_empty() {
            defaults = defaults.deep_copy();
            coalesce::fill(&defaults, &imported, Nulls::Keep);
        }
        self.gathered = Some(defaults);
        Ok(())
    }
}

fn fits(chart: &Chart, wanted: &Dependency) -> bool {
    chart.name() == wanted.name && satisfies(chart.version(), &wanted.version)
}

/// Whether two uses of a chart keep apart in Helm 3, which lets them share its subcharts and rewrites its dependencies.
fn can_be_shared(chart: &Chart) -> bool {
    let entries = chart.metadata.dependencies();
    let is_plain =
        |entry: &Dependency| entry.alias.is_empty() && entry.imports.is_empty() && entry.condition.is_empty();
    let is_listed_leaf =
        |subchart: &Chart| subchart.subcharts.is_empty() && entries.iter().any(|entry| fits(subchart, entry));
    entries.iter().all(is_plain) && chart.subcharts.iter().all(is_listed_leaf)
}

/// The first condition that is a boolean decides. Failing that, one true tag enables, and else one false tag disables.
fn is_enabled(dependency: &Dependency, values: &Table<'_>, prefix: &str) -> bool {
    let mut conditions = dependency.condition.trim().split(',').filter(|path| !path.is_empty());
    if let Some(decided) = conditions.find_map(|path| values.at(&format!("{prefix}{path}"))?.as_bool()) {
        return decided;
    }
    let tags = values.get("tags").and_then(Item::into_table).unwrap_or_default();
    let states: Vec<bool> = dependency.tags.iter().filter_map(|tag| tags.get(tag)?.as_bool()).collect();
    states.is_empty() || states.contains(&true)
}

/// A table that has `table` at `path`.
fn placed_at<'a>(path: &'a str, table: Table<'a>) -> Table<'a> {
    if path == "." {
        return table;
    }
    path.rsplit('.').fold(table, |inner, key| {
        let outer = Table::default();
        outer.insert(key, Item::Table(inner));
        outer
    })
}
