//! The dependencies that a chart's folder lacks, as it does where git ignores `charts/`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{self, Node, go};
use poolctl_base::{limits, text};
use poolctl_chart::{ChartFile, Contents};

use super::{folder, tree};
use crate::sources::disk::{self, Disk};
use crate::sources::gitops::ChartSources;
use crate::sources::{git, pull};

/// One chart that another needs.
struct Dependency {
    name: String,
    /// The version in the committed lock; without one that fits, the version or range in `Chart.yaml`.
    version: String,
    repository: String,
    written: Node,
}

fn read(disk: &Disk, file: &Path) -> Result<Node> {
    if disk.is_file(file)? {
        yaml::load_one(&disk.source(&disk::normal(file), SourceKind::Values)?)
    } else {
        Ok(Node::default())
    }
}

fn listed(disk: &Disk, chart: &Path) -> Result<Vec<Dependency>> {
    let (mut metadata, mut lock) = (chart.join("requirements.yaml"), chart.join("requirements.lock"));
    if !read(disk, &metadata)?.has("dependencies") {
        (metadata, lock) = (chart.join("Chart.yaml"), chart.join("Chart.lock"));
    }
    let is_local_lock = matches!(disk, Disk::Working) && lock.is_file() && git::ignores(&lock);
    let (metadata, lock) = (read(disk, &metadata)?, if is_local_lock { Node::default() } else { read(disk, &lock)? });
    let dependency = |written: &Node| {
        let name = written.get("name").text();
        let fits = |locked: &&Node| {
            let [version, wanted] = [locked, written].map(|entry| go::print(entry.get("version")));
            locked.get("name").text() == name && poolctl_chart::satisfies(&version, &wanted)
        };
        let locked = lock.get("dependencies").items().iter().find(fits);
        let version = go::print(locked.unwrap_or(written).get("version"));
        Dependency {
            name: name.to_owned(),
            version,
            repository: written.get("repository").text().to_owned(),
            written: written.clone(),
        }
    };
    Ok(metadata.get("dependencies").items().iter().map(dependency).collect())
}

impl Dependency {
    /// Its folder, if it is given by a path.
    fn folder(&self, chart: &Path) -> Option<PathBuf> {
        Some(disk::normal(&chart.join(self.repository.strip_prefix("file://")?)))
    }

    /// Whether `path`, within its parent's folder, is its archive or one of its files.
    fn has(&self, path: &str) -> bool {
        let Some(rest) = path.strip_prefix("charts/").and_then(|rest| rest.strip_prefix(&self.name)) else {
            return false;
        };
        let version = rest.strip_prefix('-').map(|rest| rest.trim_start_matches('v'));
        rest.starts_with('/')
            || rest == ".tgz"
            || version.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.ends_with(".tgz"))
    }

    /// Where its files are: on a disk, at a path.
    fn find(&self, disk: &Disk, chart: &Path, sources: &ChartSources) -> Result<Option<(Disk, PathBuf)>> {
        if let Some(folder) = self.folder(chart) {
            return Ok(disk.is_folder(&folder)?.then(|| (disk.clone(), folder)));
        }
        if let Some(path) =
            sources.on_disk.get(&format!("{}@{}", self.name, self.version)).or(sources.on_disk.get(&self.name))
        {
            let listed = if disk.kind(path)?.is_some() { disk.clone() } else { Disk::Working };
            return Ok(Some((listed, path.clone())));
        }
        // An archive of that very version is the same at every revision.
        let archive = chart.join(format!("charts/{}-{}.tgz", self.name, self.version));
        if archive.is_file() {
            return Ok(Some((Disk::Working, archive)));
        }
        let may_pull = sources.may_pull && self.repository.contains("://");
        may_pull.then(|| Ok((Disk::Working, pull::chart(&self.repository, &self.name, &self.version)?))).transpose()
    }
}

/// Adds to the `files` of the chart in `folder` the dependencies that they lack.
pub fn build(disk: &Disk, chart: &Path, files: &mut Vec<ChartFile>, sources: &ChartSources) -> Result<()> {
    build_at_depth(disk, chart, files, sources, 0)
}

fn build_at_depth(
    disk: &Disk,
    chart: &Path,
    files: &mut Vec<ChartFile>,
    sources: &ChartSources,
    depth: usize,
) -> Result<()> {
    if depth > limits::CHART_DEPTH {
        return Err(disk::failure("read", chart, "its dependencies lead in a circle"));
    }
    for dependency in listed(disk, chart)? {
        let built = files.iter().find(|file| dependency.has(&file.path)).map(|file| chart.join(&file.path));
        // What git ignores was built on this machine, perhaps of another version, and no deployer gets it.
        let is_local_build = matches!(disk, Disk::Working) && built.as_ref().is_some_and(|file| git::ignores(file));
        if (built.is_some() && !is_local_build) || dependency.repository.is_empty() {
            continue;
        }
        let Some((found_on, path)) = dependency.find(disk, chart, sources)? else {
            if built.is_some() && !is_exact(&dependency.version) {
                continue;
            }
            return Err(missing(&dependency, disk, chart).into());
        };
        files.retain(|file| !dependency.has(&file.path));
        if found_on.is_file(&path)? {
            let bytes = found_on.bytes(&path, SourceKind::Objects)?;
            files.push(ChartFile::new(format!("charts/{}.tgz", dependency.name), Contents::Read(bytes)));
            continue;
        }
        let root = tree(&found_on).find(&path).map_err(|error| disk::failure("read", &path, error))?;
        let mut own = folder::files(tree(&found_on), &root.path, &found_on.name(&path))?;
        build_at_depth(&found_on, &path, &mut own, sources, depth + 1)?;
        for mut file in own {
            file.path = format!("charts/{}/{}", dependency.name, file.path);
            files.push(file);
        }
    }
    Ok(())
}

fn is_exact(version: &str) -> bool {
    poolctl_base::semver::Semver::parse(version).is_some_and(|read| read.numbers_given() == 3)
}

fn missing(dependency: &Dependency, disk: &Disk, chart: &Path) -> Diagnostic {
    let (name, version) = (text::brief(&dependency.name), text::brief(&dependency.version));
    let error = Diagnostic::error(format!("the dependency {name} {version} of {} is not at hand", disk.name(chart)));
    error
        .at(dependency.written.get("name").span())
        .help(format!("pass --pull, or add `{name}@{version}: PATH` under `charts` in poolctl.yaml"))
}

/// Every file of the chart at `path`, with those of the dependencies that it names by their paths. What git ignores under
/// `charts/` is no part of it.
pub fn files(disk: &Disk, path: &Path) -> Result<BTreeSet<PathBuf>> {
    let (mut found, mut waiting, mut seen) = (BTreeSet::new(), vec![disk::normal(path)], BTreeSet::new());
    while let Some(chart) = waiting.pop() {
        if !seen.insert(chart.clone()) {
            continue;
        }
        let is_local_build = |file: &PathBuf| {
            let may_be_built = file.ends_with("Chart.lock") || file.extension().is_some_and(|ending| ending == "tgz");
            may_be_built && matches!(disk, Disk::Working) && *file != chart && git::ignores(file)
        };
        found.extend(disk.files_at(&chart)?.iter().map(|file| disk::normal(file)).filter(|file| !is_local_build(file)));
        if disk.is_folder(&chart)? {
            waiting.extend(
                listed(disk, &chart).unwrap_or_default().iter().filter_map(|dependency| dependency.folder(&chart)),
            );
        }
    }
    Ok(found)
}
