//! What Helm stores of a release's revision, in a Secret.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::encoding::from_base64;
use poolctl_base::limits;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::{Object, SECRET};

/// One revision of a Helm release: its chart, values and manifest.
pub struct Record(Node);

impl Record {
    pub fn is_held_by(object: &Object) -> bool {
        object.is(SECRET) && object.label("owner") == Some("helm")
    }

    pub fn read(secret: &Object) -> Result<Self> {
        let unreadable = || Diagnostic::error(format!("cannot read the Helm release in {}", secret.title())).into();
        unpack(secret.at("data.release").text()).map(Self).ok_or_else(unreadable)
    }

    pub fn manifest(&self) -> &str {
        self.0.get("manifest").text()
    }

    /// The values that the user gave.
    pub fn values(&self) -> &Node {
        self.0.get("config")
    }

    pub fn name(&self) -> &str {
        self.0.get("name").text()
    }

    pub fn namespace(&self) -> &str {
        self.0.get("namespace").text()
    }

    /// The chart's `Chart.yaml`.
    pub fn chart(&self) -> &Node {
        self.0.at("chart.metadata")
    }

    /// The chart's `values.yaml`.
    pub fn defaults(&self) -> &Node {
        self.0.at("chart.values")
    }

    /// Every file of the chart by its path; nothing if it has subcharts, which Helm does not store.
    pub fn chart_files(&self) -> Option<Vec<(PathBuf, Vec<u8>)>> {
        if !self.chart().get("dependencies").is_empty() {
            return None;
        }
        let chart = self.0.get("chart");
        let mut files = vec![("Chart.yaml".into(), yaml::to_file(self.chart()).into_bytes())];
        if !chart.get("values").is_empty() {
            files.push(("values.yaml".into(), yaml::to_file(chart.get("values")).into_bytes()));
        }
        if let Some(schema) = chart.get("schema").as_str() {
            files.push(("values.schema.json".into(), from_base64(schema)?));
        }
        for file in chart.get("templates").items().iter().chain(chart.get("files").items()) {
            let path = Path::new(file.get("name").text());
            if !path.components().all(|step| matches!(step, Component::Normal(_))) {
                return None;
            }
            files.push((path.to_owned(), from_base64(file.get("data").text())?));
        }
        Some(files)
    }
}

/// Helm stores gzipped JSON in base64, and the Secret adds base64 of its own.
fn unpack(stored: &str) -> Option<Node> {
    let packed = from_base64(from_base64(stored)?)?;
    let mut json = String::new();
    flate2::read::GzDecoder::new(packed.as_slice())
        .take(limits::MANIFEST_BYTES as u64)
        .read_to_string(&mut json)
        .ok()?;
    serde_json::from_str(&json).ok()
}
