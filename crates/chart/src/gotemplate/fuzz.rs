//! Parses and runs any text as a template, for the fuzzer.

use std::sync::Arc;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml;

use super::{CallSite, Chance, Host, Map, Numbers, ParsedFile, Render, Templates, Value};
use crate::Query;

/// A host whose lookups find nothing.
struct NoCluster;

impl Host for NoCluster {
    fn lookup(&mut self, _: &Query, _: &CallSite) -> std::result::Result<Value, String> {
        Ok(Map::new().into())
    }

    fn chance(&mut self, _: &'static str, _: &CallSite) {}
}

/// It panics if a traced run prints other bytes than a plain one, or if the trace leaves the output.
pub fn run_template(text: &str) -> Result<()> {
    let file = ParsedFile::parse(Source::new("t", text, SourceKind::Values))?;
    let templates = Templates::new([("t".to_owned(), Arc::new(file))]);
    let values = yaml::load_text("values", "Values: {pool: gpu, replicas: 4, zones: [b, null], labels: {a: {}}}")?;
    let dot = || Value::from_node(&values, Numbers::Float);
    let chance = Chance::Seeded { seed: 1, instant: 0 };
    let plain = Render::new(&templates, &mut NoCluster, chance).run("t", dot())?;
    let (traced, stretches) = Render::new(&templates, &mut NoCluster, chance).run_traced("t", dot())?;
    assert_eq!(plain, traced);
    assert!(stretches.iter().map(|stretch| stretch.start).chain([traced.len()]).is_sorted());
    Ok(())
}
