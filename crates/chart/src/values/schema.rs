//! `values.schema.json`.

use std::sync::OnceLock;

use boon::{ErrorKind, InstanceToken, ValidationError};
use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use serde_json::Value;

use super::Table;
use super::plain_schema::PlainSchema;

/// The address under which Helm compiles a schema, and so what a relative `$ref` counts from.
const ADDRESS: &str = "file:///values.schema.json";

/// A schema, which is read when first needed.
pub struct Schema {
    name: String,
    bytes: Vec<u8>,
    plain: OnceLock<Option<PlainSchema>>,
    compiled: OnceLock<Result<CompiledSchema>>,
}

/// A schema in the validator's form.
struct CompiledSchema {
    schemas: boon::Schemas,
    root: boon::SchemaIndex,
}

impl Schema {
    pub fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, bytes, plain: OnceLock::new(), compiled: OnceLock::new() }
    }

    /// What is wrong with `values`, whose keys the user writes after `prefix`. It fails if the schema itself is wrong.
    pub fn violations(&self, values: &Table<'_>, prefix: &str) -> Result<Vec<Diagnostic>> {
        let json = serde_json::to_value(values).map_err(|error| self.unusable(error))?;
        let plain = self.plain.get_or_init(|| PlainSchema::compile(&self.parse().ok()?));
        if plain.as_ref().is_some_and(|plain| plain.accepts(&json)) {
            return Ok(Vec::new());
        }
        let compiled = self.compiled.get_or_init(|| self.compile()).as_ref().map_err(Error::clone)?;
        let mut found = Vec::new();
        if let Err(error) = compiled.schemas.validate(&json, compiled.root) {
            self.explain(&error, &values.to_node(), prefix, &mut found);
        }
        found.sort_by(|a, b| a.message.cmp(&b.message));
        Ok(found)
    }

    fn parse(&self) -> Result<Value> {
        serde_json::from_slice(&self.bytes).map_err(|error| self.unusable(error))
    }

    fn compile(&self) -> Result<CompiledSchema> {
        let mut compiler = boon::Compiler::new();
        compiler.use_loader(Box::new(Offline));
        let mut schemas = boon::Schemas::new();
        let unusable = |error: boon::CompileError| self.unusable(format!("{error:#}").replace(ADDRESS, ""));
        compiler.add_resource(ADDRESS, self.parse()?).map_err(unusable)?;
        let root = compiler.compile(ADDRESS, &mut schemas).map_err(unusable)?;
        Ok(CompiledSchema { schemas, root })
    }

    fn unusable(&self, why: impl std::fmt::Display) -> Error {
        let error = Diagnostic::error(format!("cannot use the schema {}: {why}", self.name));
        error.help("--skip-schema-validation renders without it").into()
    }

    /// Adds one finding for each value that breaks a rule.
    fn explain(&self, error: &ValidationError<'_, '_>, values: &Node, prefix: &str, found: &mut Vec<Diagnostic>) {
        if matches!(
            error.kind,
            ErrorKind::Group | ErrorKind::Schema { .. } | ErrorKind::Reference { .. } | ErrorKind::AllOf
        ) {
            for cause in &error.causes {
                self.explain(cause, values, prefix, found);
            }
            return;
        }
        let mut node = values;
        let mut key = prefix.trim_end_matches('.').to_owned();
        for token in &error.instance_location.tokens {
            match token {
                InstanceToken::Prop(name) => {
                    node = node.get(name);
                    key = format!("{key}{}{}", if key.is_empty() { "" } else { "." }, text::brief(name));
                }
                InstanceToken::Item(index) => {
                    node = node.items().get(*index).unwrap_or(node);
                    key = format!("{key}[{index}]");
                }
            }
        }
        let span = match &error.kind {
            ErrorKind::AdditionalProperties { got } => got.first().and_then(|name| node.get(name).key_span()),
            _ => node.span(),
        };
        let subject = if key.is_empty() { "the values" } else { &key };
        let finding = Diagnostic::error(format!("{subject}: {}", problem(error))).at(span);
        let finding = finding.help(format!("the rule is in {}", self.name));
        found.push(if key.is_empty() { finding } else { finding.key(key) });
    }
}

/// The broken rule, without the text of the value, which could be a password.
fn problem(error: &ValidationError<'_, '_>) -> String {
    match &error.kind {
        ErrorKind::Pattern { want, .. } => format!("does not match the pattern {want}"),
        ErrorKind::Format { want, .. } => format!("is not a valid {want}"),
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => {
            format!("fits none of its forms ({})", text::join(error.causes.iter().map(problem), "; "))
        }
        ErrorKind::Group | ErrorKind::Reference { .. } | ErrorKind::AllOf => {
            text::join(error.causes.iter().map(problem), ", and ")
        }
        other => other.to_string(),
    }
}

/// Stands where Helm would fetch a `$ref` from the network or the disk.
struct Offline;

impl boon::UrlLoader for Offline {
    fn load(&self, address: &str) -> std::result::Result<Value, Box<dyn std::error::Error>> {
        // Helm 4 cannot fetch these either, and lets them allow everything.
        if address.starts_with("urn:") {
            return Ok(Value::Bool(true));
        }
        Err("poolctl reads nothing outside the chart".into())
    }
}
