//! Flux's `valuesFiles`: files of a chart that take the place of its `values.yaml`.

use std::path::Path;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_chart::Chart;

use crate::sources::disk::{self, Disk};
use crate::values::{self, ChartFiles};

/// Lays `values` over the files that `files` lists, and deletes the defaults that those lack.
pub fn add(values: &mut Node, chart: &Chart, files: &ChartFiles, disk: &Disk) -> Result<()> {
    if files.values_files.is_empty() {
        return Ok(());
    }
    let mut beneath = Node::map();
    for name in &files.values_files {
        match read(name, chart, &files.path, disk)? {
            Some(layer) if layer.is_null() => {}
            Some(layer) => values::overlay(&mut beneath, layer),
            None if files.may_lack_values_files => {}
            None => {
                let message = format!("the chart {} has no file {}", text::brief(chart.name()), text::brief(name));
                return Err(Diagnostic::error(message).key("valuesFiles").into());
            }
        }
    }
    values::overlay(&mut beneath, std::mem::take(values));
    delete_others(&mut beneath, chart.defaults());
    *values = beneath;
    Ok(())
}

fn read(name: &str, chart: &Chart, home: &Path, disk: &Disk) -> Result<Option<Node>> {
    let inside = disk::normal(Path::new(name));
    if inside == Path::new("values.yaml") {
        return Ok(Some(chart.defaults().clone()));
    }
    // In a repository, the file may be beside the chart, or left out of it by `.helmignore`.
    let on_disk = disk::normal(&home.join(&inside));
    let source = if disk.is_file(&on_disk)? {
        Some(disk.source(&on_disk, SourceKind::Values)?)
    } else {
        chart.file(&inside.to_string_lossy())?
    };
    source.map(|source| yaml::load_one(&source).map(Node::floats)).transpose()
}

/// Helm takes a null for the deletion of a default.
fn delete_others(values: &mut Node, defaults: &Node) {
    for (key, default) in defaults.entries() {
        match values.get_mut(key) {
            Some(given) if given.as_map().is_some() => delete_others(given, default),
            Some(_) => {}
            None => values.set(key, Node::default()),
        }
    }
}
