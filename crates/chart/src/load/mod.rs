//! From a chart's files to a [`Chart`].

mod archive;
mod digest;
mod file;
mod ignore;
mod metadata;
mod templates;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use file::{ChartFile, Contents};
pub use ignore::IgnoreRules;
pub use metadata::{Dependency, Maintainer, Metadata, satisfies};
use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node};
use poolctl_base::{encoding, limits, text};
pub use templates::{MANY_TEMPLATES, TemplateFile, TemplateFiles};

use super::gotemplate::Str;
use super::values::Schema;

/// A chart with its subcharts. It renders any number of times, on any thread, and parses each template once.
pub struct Chart {
    pub(super) metadata: Metadata,
    pub(super) defaults: Node,
    /// The first document of `values.yaml`, if others follow. Helm 3 reads no more.
    pub(super) first_defaults: Option<Node>,
    pub(super) schema: Option<Schema>,
    pub(super) templates: TemplateFiles,
    /// What `.Files` offers, in the order read.
    pub(super) files: Vec<(String, Str)>,
    pub(super) subcharts: Vec<Chart>,
    /// The folder or archive, as messages name it.
    pub location: String,
}

/// Counts the bytes of a chart against the limits.
#[derive(Default)]
pub struct Allowance {
    spent: usize,
}

impl Chart {
    /// The chart that `files` make up. `location` names their folder in messages.
    pub fn from_files(location: &str, files: Vec<ChartFile>) -> Result<Self> {
        Self::assemble(location.trim_end_matches('/'), files, &mut Allowance::default(), 0)?.installable()
    }

    /// The chart in a `.tgz` file.
    pub fn from_archive(location: &str, bytes: &[u8]) -> Result<Self> {
        let mut allowance = Allowance::default();
        let files = archive::unpack(location, bytes, &mut allowance)?;
        Self::assemble(location, files, &mut allowance, 0)?.installable()
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn version(&self) -> &str {
        &self.metadata.version
    }

    /// The contents of its `values.yaml`.
    pub fn defaults(&self) -> &Node {
        &self.defaults
    }

    /// The text of one of the files that `.Files` offers.
    pub fn file(&self, path: &str) -> Result<Option<Arc<Source>>> {
        let Some((_, contents)) = self.files.iter().find(|(name, _)| name == path) else { return Ok(None) };
        let bytes = contents.to_vec();
        self.check_files()?;
        settings(format!("{}/{path}", self.location), bytes).map(Some)
    }

    /// Fails if one of those files was wanted and could not be read, as it then passed for empty.
    pub(super) fn check_files(&self) -> Result<()> {
        self.files.iter().try_for_each(|(_, contents)| contents.check())?;
        self.subcharts.iter().try_for_each(Self::check_files)
    }

    fn assemble(location: &str, mut files: Vec<ChartFile>, allowance: &mut Allowance, depth: usize) -> Result<Self> {
        if depth > limits::CHART_DEPTH {
            let limit = limits::CHART_DEPTH;
            return Err(Diagnostic::error(format!("{location}: subcharts nest past the limit of {limit}")).into());
        }
        let metadata = read_metadata(location, &mut files)?;
        let templates = files.extract_if(.., |file| file.path.starts_with("templates/"));
        let mut chart = Self {
            metadata,
            defaults: Node::map(),
            first_defaults: None,
            schema: None,
            templates: TemplateFiles::new(templates.map(|file| TemplateFile::new(location, file)).collect()),
            files: Vec::new(),
            subcharts: Vec::new(),
            location: location.to_owned(),
        };
        // A subchart may turn out to be disabled.
        if depth == 0 {
            chart.templates.parse_ahead();
        }
        let mut below: BTreeMap<String, Vec<ChartFile>> = BTreeMap::new();
        for file in files {
            match file.path.as_str() {
                "Chart.yaml" | "Chart.lock" => {}
                "requirements.yaml" | "requirements.lock" if chart.metadata.api_version != "v1" => {}
                "values.yaml" => chart.read_defaults(file)?,
                "values.schema.json" => {
                    chart.schema = Some(Schema::new(file.name(location), file.contents.into_bytes()?))
                }
                path if path.starts_with("charts/") && !path.ends_with(".prov") => {
                    let inside = &path["charts/".len()..];
                    let (name, path) = inside.split_once('/').unwrap_or((inside, ""));
                    let moved = ChartFile { path: path.to_owned(), contents: file.contents };
                    below.entry(name.to_owned()).or_default().push(moved);
                }
                _ => chart.files.push((file.path, file.contents.into_string()?)),
            }
        }
        for (name, mut files) in below {
            if name.starts_with(['_', '.']) {
                continue;
            }
            let location = format!("{location}/charts/{name}");
            if name.ends_with(".tgz") {
                files = archive::unpack(&location, &files.swap_remove(0).contents.into_bytes()?, allowance)?;
            }
            chart.subcharts.push(Self::assemble(&location, files, allowance, depth + 1)?);
        }
        Ok(chart)
    }

    fn read_defaults(&mut self, file: ChartFile) -> Result<()> {
        let source = settings(file.name(&self.location), file.contents.into_bytes()?)?;
        (self.defaults, self.first_defaults) = (Node::map(), None);
        // A key written twice is for the chart's author to mend, so its users get no warning.
        for (number, document) in yaml::load(&source, &mut Vec::new())?.into_iter().enumerate() {
            let node = document.node.floats();
            super::fields::Fields::of(&node)?;
            if node.is_null() {
                continue;
            }
            if number > 0 {
                self.first_defaults.get_or_insert_with(|| self.defaults.clone());
            }
            if self.defaults.is_empty() {
                self.defaults = node;
            } else {
                yaml::overlay(&mut self.defaults, node);
            }
        }
        Ok(())
    }

    /// Refuses what may be a subchart, and yet cannot be the chart of a release.
    fn installable(self) -> Result<Self> {
        let refuse = |key: &str, problem: &str| -> Result<Self> {
            Err(Diagnostic::error(problem).at(self.metadata.written.get(key).span()).key(key).into())
        };
        if !matches!(self.metadata.api_version.as_str(), "v1" | "v2") {
            return refuse("apiVersion", "Helm installs only charts of apiVersion v1 and v2");
        }
        if self.metadata.is_library() {
            return refuse("type", "a library chart renders nothing, and can only be a dependency");
        }
        let is_missing = |wanted: &&Dependency| self.subcharts.iter().all(|subchart| subchart.name() != wanted.name);
        if let Some(missing) = self.metadata.dependencies().iter().find(is_missing) {
            let problem = format!("the dependency \"{}\" is missing in charts/", text::brief(&missing.name));
            let help = format!("run `helm dependency build {}`", text::shell_word(&self.location));
            return Err(missing.error(problem).help(help).into());
        }
        Ok(self)
    }
}

fn read_metadata(location: &str, files: &mut [ChartFile]) -> Result<Metadata> {
    let mut source = |path: &str| {
        let Some(file) = files.iter_mut().rfind(|file| file.path == path) else { return Ok(None) };
        let bytes = std::mem::replace(&mut file.contents, Contents::Read(Vec::new())).read()?;
        // `.Files` offers an old chart's requirements.yaml too.
        file.contents = Contents::Read(bytes.clone());
        settings(file.name(location), bytes).map(Some)
    };
    let Some(chart) = source("Chart.yaml")? else {
        return Err(Diagnostic::error(format!("{location} is not a chart: it has no Chart.yaml")).into());
    };
    Metadata::read(&chart, source("requirements.yaml")?.as_ref())
}

fn settings(name: String, bytes: Vec<u8>) -> Result<Arc<Source>> {
    let (text, _) = encoding::decode(&name, bytes)?;
    Ok(Source::new(name, text, SourceKind::Values))
}

impl Allowance {
    /// What an entry costs besides its contents, so that empty files and folders are not free.
    const ENTRY_BYTES: usize = 512;

    /// Counts the file or folder `path` of the chart at `location`, before it is read.
    pub fn spend(&mut self, location: &str, path: &str, size: usize) -> Result<()> {
        if size > limits::CHART_FILE_BYTES {
            let limit = limits::CHART_FILE_BYTES >> 20;
            let problem = format!("{} in {location} is larger than the limit of {limit} MiB", text::brief(path));
            return Err(Diagnostic::error(problem).help("if the chart doesn't need it, list it in .helmignore").into());
        }
        self.spent += size + path.len() + Self::ENTRY_BYTES;
        if self.spent > limits::CHART_BYTES {
            return Err(Self::exceeded(location));
        }
        Ok(())
    }

    fn exceeded(location: &str) -> Error {
        let limit = limits::CHART_BYTES >> 20;
        Diagnostic::error(format!("the files of {location} come to more than the limit of {limit} MiB")).into()
    }
}
