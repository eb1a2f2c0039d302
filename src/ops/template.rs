//! Rendering manifests, as `helm template` does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_chart::{Chance, Document, Output, Selection};
use poolctl_planner::k8s::{self, Rendered};

use super::charts;
use super::input::{self, Input, ManagementCluster};
use crate::render::chart::ChartRelease;
use crate::render::profile::model::Scope;
use crate::sources::charts::{Lookups, Targets};
use crate::sources::live::StateSource;
use crate::sources::write::{self, FileChange, Readers};

/// The file that the plain objects of a build are said to come from.
const BUILT: &str = "kustomize/objects.yaml";

pub struct Request {
    pub input: Input,
    /// One group of a cluster, to render as a release of its own.
    pub pool: Option<String>,
    /// Patterns for the chart's files whose objects are wanted; all are if it is empty.
    pub show_only: Vec<String>,
    /// Keep a live template's name where the new one means the same.
    pub keep_names: bool,
    pub selection: Selection,
    /// Errors for the flags of Helm's that a profile can ignore and a chart cannot.
    pub refused_with_chart: Vec<Diagnostic>,
}

pub struct Manifest {
    /// What the built-in profiles render, and the names of their releases.
    objects: Vec<Rendered>,
    built_in: Vec<String>,
    charted: Vec<Charted>,
}

/// What one chart renders.
struct Charted {
    release: String,
    /// The resources, where a HelmRelease patches them. Only the hooks are then left in `documents`.
    patched: Vec<Rendered>,
    documents: Vec<Document>,
    selection: Selection,
    /// The stream that `--show-only` leaves.
    only: Option<String>,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Manifest> {
    let input = &request.input;
    if request.keep_names {
        input.state.require("--keep-names")?;
    }
    input.check_stdin([])?;
    let clusters = input.management_clusters(warnings)?;
    let clusters = if request.pool.is_some() { vec![input::only(clusters)?] } else { clusters };
    let mut manifest = Manifest { objects: Vec::new(), built_in: Vec::new(), charted: Vec::new() };
    for management in clusters {
        request.add(management, &mut manifest, warnings)?;
    }
    if !manifest.objects.is_empty() {
        manifest.objects = select(manifest.objects, &request.show_only)?;
    }
    Ok(manifest)
}

impl Request {
    fn add(&self, management: ManagementCluster, manifest: &mut Manifest, warnings: &mut Warnings) -> Result<()> {
        let Targets { built_in, charted } = management.targets;
        if !charted.is_empty() {
            self.check_for_chart()?;
        }
        let scope = if self.pool.is_some() { Scope::Pools } else { Scope::Everything };
        let mut loaded = management.input.load(built_in, scope, warnings)?;
        if let Some(name) = &self.pool {
            let cluster = input::only(loaded.releases)?;
            loaded.releases =
                vec![cluster.alone(cluster.pool(name)?, None, &loaded.state, Scope::Everything, warnings)?];
        } else {
            let built = |object| Rendered { file: BUILT.into(), ..Rendered::from(object) };
            manifest.objects.extend(management.objects.into_iter().map(built));
        }
        manifest.objects.extend(loaded.render_all(self.keep_names)?);
        manifest.built_in.extend(loaded.releases.iter().map(|release| release.name().to_owned()));
        let lookups = Lookups::new(&management.input.state, &loaded.state.objects);
        manifest
            .charted
            .extend(diagnostic::all(charted.into_iter().map(|release| self.render(release, &lookups, warnings)))?);
        Ok(())
    }

    /// Refuses what would make the output differ from Helm's, or be silently ignored.
    fn check_for_chart(&self) -> Result<()> {
        let for_profiles = [
            ("--pool", self.pool.is_some(), "render the pool's own chart"),
            ("--templates", self.input.templates.is_some(), "edit the chart's own templates"),
            ("--keep-names", self.keep_names, "pipe the output through `poolctl post-render --keep-names`"),
        ];
        match for_profiles.into_iter().find(|(_, is_given, _)| *is_given) {
            Some((flag, _, help)) => {
                Err(Diagnostic::error(format!("{flag} needs a built-in profile")).help(help).into())
            }
            None => diagnostic::none(self.refused_with_chart.clone()),
        }
    }

    fn render(&self, release: ChartRelease, lookups: &Lookups<'_>, warnings: &mut Warnings) -> Result<Charted> {
        let output = release.render(lookups, Chance::Real)?;
        let is_patched = release.given.resource.as_ref().is_some_and(|resource| !resource.post_renderers.is_empty());
        let patched =
            if is_patched { select(charts::resources(&release, &output)?, &self.show_only)? } else { Vec::new() };
        let Output { mut documents, calls } = output;
        if is_patched {
            documents.retain(|document| document.is_hook() && self.show_only.is_empty());
        }
        for draw in calls.draws {
            let warning = Diagnostic::warning(format!("{} gives another value at each render", draw.function));
            warnings.push(warning.at(draw.span));
        }
        let only = match self.show_only.is_empty() || is_patched {
            true => None,
            false => Some(self.selection.print_only(&documents, &self.show_only)?),
        };
        Ok(Charted { release: release.name, patched, documents, selection: self.selection, only })
    }
}

impl Manifest {
    /// The stream, in pieces to print one after another.
    pub fn into_pieces(self) -> Vec<String> {
        let mut pieces = Vec::from_iter(self.objects.into_iter().flat_map(Rendered::into_pieces));
        for Charted { patched, documents, selection, only, .. } in self.charted {
            pieces.extend(patched.into_iter().flat_map(Rendered::into_pieces));
            pieces.push(only.unwrap_or_else(|| selection.print(&documents)));
        }
        pieces
    }

    /// Writes one file under `folder` for each of the chart's, and gives their paths. With `by_release` they go in a
    /// folder named after the release.
    pub fn save(&self, folder: &Path, by_release: bool, readers: Readers) -> Result<Vec<PathBuf>> {
        let names = self.built_in.iter().chain(self.charted.iter().map(|charted| &charted.release));
        let release = if by_release { Some(input::only(names.collect())?.as_str()) } else { None };
        let mut files: IndexMap<PathBuf, String> = IndexMap::new();
        for object in self.objects.iter().chain(self.charted.iter().flat_map(|charted| &charted.patched)) {
            let path = folder.join(release.unwrap_or_default()).join(&*object.file);
            files.entry(path).or_default().push_str(&k8s::print([object]));
        }
        for charted in &self.charted {
            if charted.only.is_some() {
                return Err(Diagnostic::error("with a chart, --show-only and --output-dir exclude each other").into());
            }
            for (path, text) in charted.selection.files(&charted.documents, release) {
                files.entry(folder.join(path)).or_default().push_str(&text);
            }
        }
        let paths = files.keys().cloned().collect();
        write::commit(files.into_iter().map(|(path, text)| FileChange::write(path, text).only_for(readers)).collect())?;
        Ok(paths)
    }
}

/// The release's name that Helm's `--name-template` gives.
pub fn release_name(template: &str) -> Result<String> {
    poolctl_chart::release_name(template, &Lookups::of(&StateSource::default()))
}

/// The objects that each of `patterns` matches, in the patterns' order.
fn select(objects: Vec<Rendered>, patterns: &[String]) -> Result<Vec<Rendered>> {
    if patterns.is_empty() {
        return Ok(objects);
    }
    Ok(diagnostic::all(patterns.iter().map(|pattern| matching(&objects, pattern)))?.concat())
}

fn matching(objects: &[Rendered], pattern: &str) -> Result<Vec<Rendered>> {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let compiled = glob::Pattern::new(pattern).unwrap_or_default();
    let found: Vec<Rendered> =
        objects.iter().filter(|object| compiled.matches_with(file_in_chart(object), options)).cloned().collect();
    if found.is_empty() {
        let known: BTreeSet<&str> = objects.iter().map(file_in_chart).collect();
        let error = Diagnostic::error(format!("could not find template {pattern} in chart"));
        return Err(error.help(format!("poolctl renders {}", text::join(known, ", "))).into());
    }
    Ok(found)
}

/// The path of the file that an object came from, without the chart's name.
fn file_in_chart(object: &Rendered) -> &str {
    object.file.split_once('/').map_or("", |(_, file)| file)
}
