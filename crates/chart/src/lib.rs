//! Renders any Helm chart to the bytes that Helm gives. It reads no file, and knows nothing of Cluster API.
//!
//! `load` makes a [`Chart`] of files in memory. For each render, `values` picks the subcharts and combines the values,
//! `objects` builds what templates see as `.`, `gotemplate` and `functions` run them, and `output` cuts and orders
//! what they print. Where the versions of Helm differ, the code asks `reads::helm`, which also records that it did.

mod edits;
mod fields;
mod functions;
mod gotemplate;
mod helm_version;
mod load;
mod objects;
mod output;
mod pattern;
mod plain;
mod reads;
mod run;
mod values;
mod world;

pub use gotemplate::Chance;
#[cfg(fuzzing)]
pub use gotemplate::fuzz::run_template;
pub use helm_version::HelmVersion;
pub use load::{Allowance, Chart, ChartFile, Contents, IgnoreRules, satisfies};
pub use output::{Document, Output, Selection};
pub use plain::run_plain_template;
pub use reads::Reads;
pub use run::{Printed, release_name};
pub use world::{Answer, Calls, Cluster, Draw, Install, Options, Query, Unanswered};

/// The words of an error for what Helm would render.
const INEXACT: &str = "poolctl cannot reproduce";

/// Whether a render failed only here, and may well succeed under Helm.
pub fn is_inexact(error: &poolctl_base::diagnostic::Error) -> bool {
    error.0.iter().any(|found| found.message.contains(INEXACT))
}
