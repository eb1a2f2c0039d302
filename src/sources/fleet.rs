//! The releases of a `poolctl.yaml`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result, Warnings};
use poolctl_base::parallel;
use poolctl_base::source::SourceKind;
use poolctl_planner::providers::Providers;

use super::charts::NamedChart;
use super::config::{self, Config, Entry};
use super::disk::{self, Disk};
use super::files::{self, ValuesInput};
use super::gitops::{ChartSources, Document, Reader, Variables};
use super::inventory::{Declared, Inventory};
use super::lookup::PerContext;
use crate::render::profile::model::Overrides;
use crate::render::profile::model::input::items;
use crate::render::profile::model::reader::At;
use poolctl_planner::ReleaseId;

pub const CONFIG: &str = "poolctl.yaml";

/// A configuration, and the disk on which its files are read.
pub struct Fleet {
    config: Config,
    path: PathBuf,
    disk: Disk,
    /// The configuration is newer than the disk, where its files may be missing or elsewhere.
    is_anachronism: bool,
}

/// One entry of the configuration, with one of the files that its pattern matches.
struct Job<'a> {
    entry: &'a At<Entry>,
    own: Option<PathBuf>,
}

/// What it takes to read one entry alone, or one of the files that its pattern matches.
pub struct Part {
    pub values: ValuesInput,
    pub overrides: Overrides,
    pub chart: Option<NamedChart>,
    pub context: Option<String>,
}

/// Maps `items` on all cores, and gives results, errors and warnings in the items' order.
pub fn in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    warnings: &mut Warnings,
    work: impl Fn(T, &mut Warnings) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let run = |item| {
        let mut own = Vec::new();
        (work(item, &mut own), own)
    };
    diagnostic::all(parallel::map(items, run).into_iter().map(|(result, own)| {
        warnings.extend(own);
        result
    }))
}

impl Fleet {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_on(path, &Disk::Working)
    }

    fn open_on(path: &Path, disk: &Disk) -> Result<Self> {
        let config = config::parse(&disk.source(path, SourceKind::Values)?)?;
        Ok(Self { config, path: path.to_owned(), disk: disk.clone(), is_anachronism: false })
    }

    /// The fleet as it was on an `earlier` disk. Its clusters may well be older than its
    /// configuration: then today's says which files they were in.
    pub fn open_earlier(path: &Path, earlier: &Disk) -> Result<Self> {
        match earlier.earlier_path(path)? {
            Some(old) => Self::open_on(&old, earlier),
            None => Ok(Self { disk: earlier.clone(), is_anachronism: true, ..Self::open(path)? }),
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn locate(&self, name: &str) -> PathBuf {
        disk::normal(&self.folder().join(name))
    }

    /// The folder for rendered files.
    pub fn output(&self) -> PathBuf {
        self.locate(&self.config.output)
    }

    pub fn providers(&self) -> &Providers {
        &self.config.providers
    }

    pub fn excluded(&self) -> &[String] {
        &self.config.exclude
    }

    /// The charts that it lists, with what else `given` allows.
    pub fn chart_sources(&self, given: &ChartSources) -> ChartSources {
        let on_disk = self.config.charts.iter().map(|(name, path)| (name.clone(), self.locate(path)));
        let mut sources = ChartSources { on_disk: on_disk.collect(), helm: self.config.helm, ..given.clone() };
        sources.unrelated.0.extend(self.config.unrelated.iter().map(|rule| rule.clone().counting_from(self.folder())));
        sources
    }

    /// Where a path of the configuration leads on the disk; nowhere, if that is older and lacks it.
    fn on_disk(&self, path: PathBuf) -> Result<Option<PathBuf>> {
        if self.is_anachronism { self.disk.earlier_path(&path) } else { Ok(Some(path)) }
    }

    /// All that it deploys. A release that can't be read is listed too, so that it hides no other.
    /// `given` has the command line's variables, and says where else charts may come from.
    pub fn inventory(&self, given: &ValuesInput, lookups: &PerContext, warnings: &mut Warnings) -> Result<Inventory> {
        let shared = self.shared_files(warnings)?;
        let chart_sources = self.chart_sources(&given.chart_sources);
        let jobs = diagnostic::all(self.config.entries.iter().map(|entry| self.jobs(entry)))?;
        let releases = in_parallel(jobs.into_iter().flatten().collect(), warnings, |job, warnings| {
            let entry = job.entry;
            let context = entry.context.as_deref().cloned();
            let reader = Reader {
                variables: Variables::given(entry.variables().chain(&given.variables)),
                chart_sources: chart_sources_of(entry, &chart_sources),
                near: self.path.clone(),
                ..given.reader(&self.disk, lookups.of(&context))
            };
            let mut releases = match self.read(&job, &reader, &shared, warnings) {
                Ok(releases) => releases,
                Err(error) => {
                    let overrides = entry.overrides();
                    let id = ReleaseId {
                        namespace: overrides.namespace.text().to_owned(),
                        name: overrides.release.text().to_owned(),
                    };
                    vec![Declared::failed(id, error)]
                }
            };
            for declared in &mut releases {
                declared.release.context.clone_from(&context);
                declared.trail.insert(0, job.path(self));
            }
            Ok(releases)
        })?;
        Ok(Inventory::from(releases.concat()))
    }

    /// Its parts, without reading their files. `given` is as for [`Fleet::inventory`].
    pub fn parts(&self, given: &ValuesInput) -> Result<Vec<Part>> {
        let jobs = diagnostic::all(self.config.entries.iter().map(|entry| self.jobs(entry)))?;
        let chart_sources = self.chart_sources(&given.chart_sources);
        let part = |Job { entry, own }| {
            let variables = entry.variables().chain(&given.variables);
            let values = ValuesInput {
                files: items(&entry.values).iter().map(|name| self.locate(name)).chain(own).collect(),
                flags: Vec::new(),
                folders: entry.kustomize.iter().map(|folder| self.locate(folder)).collect(),
                variables: variables.map(|(name, value)| (name.clone(), value.clone())).collect(),
                chart_sources: chart_sources_of(entry, &chart_sources),
                builds: given.builds.clone(),
            };
            Part {
                values,
                overrides: entry.overrides(),
                chart: self.chart_of(entry),
                context: entry.context.as_deref().cloned(),
            }
        };
        Ok(jobs.into_iter().flatten().map(part).collect())
    }

    fn chart_of(&self, entry: &Entry) -> Option<NamedChart> {
        entry.chart.as_deref().map(|name| NamedChart { written: name.clone(), base: self.folder().to_owned() })
    }

    /// The documents of every file under `values`. One that several releases share is read once.
    fn shared_files(&self, warnings: &mut Warnings) -> Result<HashMap<PathBuf, Result<Option<Vec<Document>>>>> {
        let names = self.config.entries.iter().flat_map(|entry| items(&entry.values));
        let named: BTreeMap<PathBuf, &At<String>> = names.map(|name| (self.locate(name), name)).collect();
        let read = in_parallel(Vec::from_iter(named), warnings, |(path, name), warnings| {
            let place = |found: Diagnostic| {
                if found.span.is_some() { found } else { found.at(name.place.span.clone()).key(&name.place.key) }
            };
            let documents =
                self.documents(path.clone(), warnings).map_err(|error| Error(error.0.into_iter().map(place).collect()));
            Ok((path, documents))
        })?;
        Ok(read.into_iter().collect())
    }

    fn documents(&self, path: PathBuf, warnings: &mut Warnings) -> Result<Option<Vec<Document>>> {
        let Some(path) = self.on_disk(path)? else { return Ok(None) };
        files::documents(&self.disk.source(&path, SourceKind::Values)?, warnings).map(Some)
    }

    fn jobs<'a>(&self, entry: &'a At<Entry>) -> Result<Vec<Job<'a>>> {
        let Some(pattern) = &entry.each else { return Ok(vec![Job { entry, own: None }]) };
        let matches =
            |disk: &Disk| disk.matches(self.folder(), pattern).map_err(|error| pattern.place.error(error.to_string()));
        let mut found = matches(&self.disk)?;
        if self.is_anachronism {
            for file in matches(&Disk::Working)? {
                found.extend(self.disk.earlier_path(&file)?);
            }
            found.sort();
            found.dedup();
        }
        let (output, own) = (self.output(), disk::normal(&self.path));
        let shared: Vec<PathBuf> = items(&entry.values).iter().map(|name| self.locate(name)).collect();
        let is_output = |file: &PathBuf| !output.as_os_str().is_empty() && file.starts_with(&output);
        found.retain(|file| *file != own && !is_output(file) && !shared.contains(file));
        // A mistyped pattern would otherwise remove every file that it used to render.
        if found.is_empty() && matches!(self.disk, Disk::Working) {
            let error = pattern.place.error(format!("no file matches {}", pattern.value));
            return Err(error.help("paths are relative to this file").into());
        }
        Ok(found.into_iter().map(|file| Job { entry, own: Some(file) }).collect())
    }

    fn read(
        &self,
        job: &Job<'_>,
        reader: &Reader,
        shared: &HashMap<PathBuf, Result<Option<Vec<Document>>>>,
        warnings: &mut Warnings,
    ) -> Result<Vec<Declared>> {
        let entry = job.entry;
        let mut files = diagnostic::all(items(&entry.values).iter().map(|name| shared[&self.locate(name)].clone()))?;
        if let Some(own) = &job.own {
            files.push(self.documents(own.clone(), warnings)?);
        }
        let mut folders = Vec::new();
        if let Some(folder) = &entry.kustomize {
            let Some(folder) = self.on_disk(self.locate(folder))? else { return Ok(Vec::new()) };
            folders.push(folder);
        }
        let lacks_file = files.iter().any(Option::is_none);
        let mut inventory = reader.read(files.into_iter().flatten().flatten().collect(), &folders, &[], warnings)?;
        let overrides = entry.overrides();
        let selection = inventory.selection(&overrides);
        if !self.is_anachronism {
            inventory.check_has(selection, "this entry")?;
        }
        inventory.select(selection);
        inventory.describe(&overrides, self.chart_of(entry).as_ref());
        if lacks_file {
            inventory.drop_undescribed();
        }
        if inventory
            .releases
            .iter()
            .any(|declared| declared.described().is_some() && declared.release.id.name.is_empty())
        {
            let what = job.own.as_deref().map_or("this entry".to_owned(), disk::name);
            let error = entry.place.error(format!("{what} does not name its release"));
            return Err(error
                .help("set poolctl.release in the values, or use a Kubernetes resource or a HelmRelease")
                .into());
        }
        Ok(inventory.releases)
    }
}

/// The fleet's `chart_sources`, with what one entry says about charts.
fn chart_sources_of(entry: &Entry, chart_sources: &ChartSources) -> ChartSources {
    let profile = entry.profile.as_deref().and_then(|name| name.as_str()).map(str::to_owned);
    ChartSources {
        profile,
        is_overridden: entry.chart.is_some(),
        helm: entry.helm().or(chart_sources.helm),
        ..chart_sources.clone()
    }
}

impl Job<'_> {
    /// The file or folder that is its own.
    fn path(&self, fleet: &Fleet) -> PathBuf {
        let named = self.entry.kustomize.as_ref().or(items(&self.entry.values).last());
        self.own.clone().or_else(|| Some(fleet.locate(named?))).unwrap_or_else(|| fleet.path.clone())
    }
}
