//! The built-in profiles: their list, their templates and the schema of their values.

use std::path::Path;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use serde::Serialize;

use crate::render::profile::BuiltInChart;
use crate::render::profile::{self, catalog, model};
use crate::sources::write::{self, FileChange};

/// One profile, as `poolctl profiles` lists it.
#[derive(Serialize)]
pub struct Summary {
    pub name: &'static str,
    pub default: bool,
    /// The Kubernetes versions that it knows, in order; none if it takes any.
    pub kubernetes: Vec<String>,
    pub summary: String,
}

pub fn list() -> Vec<Summary> {
    let mut summaries = Vec::new();
    for profile in catalog::all() {
        summaries.push(Summary {
            name: profile.name,
            default: profile.name == catalog::DEFAULT,
            kubernetes: profile.kubernetes.keys().cloned().collect(),
            summary: profile.summary.clone(),
        });
    }
    summaries
}

/// Writes the embedded templates under `folder`, and gives their number. It overwrites nothing.
pub fn export_templates(folder: &Path) -> Result<usize> {
    let files: Vec<FileChange> = profile::embedded()
        .into_iter()
        .map(|(name, text)| FileChange::write(folder.join(name), text).expecting(None))
        .collect();
    if let Some(taken) = files.iter().find(|file| file.path.exists()) {
        let error = Diagnostic::error(format!("{} is there already", taken.path.display()));
        return Err(error.help("choose an empty folder").into());
    }
    let count = files.len();
    write::commit(files)?;
    Ok(count)
}

/// A JSON Schema for the values of one of a profile's charts, or of either.
pub fn schema(profile: &str, chart: Option<BuiltInChart>) -> Result<serde_json::Value> {
    let Some(found) = catalog::named(profile) else {
        let known = text::join(catalog::names(), ", ");
        return Err(Diagnostic::error(format!("there is no profile \"{profile}\": there are {known}")).into());
    };
    Ok(model::schema::json_schema(found, chart))
}
