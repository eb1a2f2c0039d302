//! `Chart.yaml`.

use std::collections::HashSet;
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::semver::{Constraints, Semver};
use poolctl_base::source::Source;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node, go};

use crate::fields::{self, Fields};

/// What `Chart.yaml` says.
#[derive(Default)]
pub struct Metadata {
    pub api_version: String,
    pub name: String,
    pub version: String,
    pub app_version: String,
    pub kube_version: String,
    /// `type`: empty, `application` or `library`.
    pub sort: String,
    pub description: String,
    pub home: String,
    pub icon: String,
    pub condition: String,
    pub tags: String,
    pub deprecated: bool,
    pub sources: Vec<String>,
    pub keywords: Vec<String>,
    pub maintainers: Vec<Maintainer>,
    pub annotations: Option<Vec<(String, String)>>,
    /// Without the key, Helm applies no alias, condition or tag anywhere below this chart.
    pub dependencies: Option<Vec<Dependency>>,
    /// The file as written, for messages.
    pub written: Node,
}

/// An entry of `maintainers`.
pub struct Maintainer {
    pub name: String,
    pub email: String,
    pub url: String,
}

/// An entry of `dependencies`.
pub struct Dependency {
    pub name: String,
    pub alias: String,
    pub version: String,
    pub repository: String,
    pub condition: String,
    pub tags: Vec<String>,
    pub enabled: bool,
    pub imports: Vec<Import>,
    pub written: Node,
}

/// An entry of `import-values`, as two paths of keys joined by dots. The parent `.` is the top level.
pub struct Import {
    pub child: String,
    pub parent: String,
}

impl Metadata {
    /// Reads `Chart.yaml`, and the `requirements.yaml` in which older charts list their dependencies.
    pub fn read(chart: &Arc<Source>, requirements: Option<&Arc<Source>>) -> Result<Self> {
        let mut written = first_document(chart)?;
        if let Some(requirements) = requirements {
            for (key, node) in first_document(requirements)?.entries() {
                written.set(key, node.clone());
            }
        }
        let mut metadata = Self::from_fields(Fields::of(&written)?)?;
        metadata.written = written;
        metadata.check(&chart.name)?;
        Ok(metadata)
    }

    fn from_fields(fields: Fields<'_>) -> Result<Self> {
        let api_version = fields.text("apiVersion")?;
        let dependencies = match fields.get("dependencies").is_null() {
            true => None,
            false => Some(fields.list("dependencies", Dependency::read)?),
        };
        Ok(Self {
            api_version: if api_version.is_empty() { "v1".to_owned() } else { api_version },
            name: tidy(fields.get("name"))?,
            version: fields.text("version")?,
            app_version: tidy(fields.get("appVersion"))?,
            kube_version: tidy(fields.get("kubeVersion"))?,
            sort: fields.text("type")?,
            description: tidy(fields.get("description"))?,
            home: tidy(fields.get("home"))?,
            icon: tidy(fields.get("icon"))?,
            condition: tidy(fields.get("condition"))?,
            tags: tidy(fields.get("tags"))?,
            deprecated: fields.flag("deprecated")?,
            sources: fields.list("sources", tidy)?,
            keywords: fields.list("keywords", tidy)?,
            maintainers: fields.list("maintainers", Maintainer::read)?,
            annotations: fields.texts("annotations")?,
            dependencies,
            written: Node::default(),
        })
    }

    fn check(&self, file: &str) -> Result<()> {
        let refuse = |key: &str, problem: &str| -> Result<()> {
            match self.written.get(key).span() {
                Some(span) => Err(Diagnostic::error(format!("the chart's {key} {problem}")).at(span).key(key).into()),
                None => Err(Diagnostic::error(format!("{file} has no {key}")).into()),
            }
        };
        if matches!(self.name.as_str(), "" | "." | "..") || self.name.contains('/') {
            return refuse("name", "must be a plain name");
        }
        if Semver::parse(&self.version).is_none() {
            return refuse("version", "must be a version such as 1.2.3");
        }
        if !matches!(self.sort.as_str(), "" | "application" | "library") {
            return refuse("type", "must be application or library");
        }
        let mut names = HashSet::new();
        for dependency in self.dependencies() {
            if !names.insert(dependency.known_as()) {
                let problem = format!("two dependencies are called \"{}\"", text::brief(dependency.known_as()));
                return Err(dependency.error(problem).help("give one of them an alias").into());
            }
        }
        Ok(())
    }

    pub fn is_library(&self) -> bool {
        self.sort == "library"
    }

    pub fn dependencies(&self) -> &[Dependency] {
        self.dependencies.as_deref().unwrap_or_default()
    }
}

/// Whether `version` meets `constraints`. If either is malformed or empty, it does not.
pub fn satisfies(version: &str, constraints: &str) -> bool {
    match (Semver::parse(version), Constraints::parse(constraints)) {
        (Some(version), Some(constraints)) => constraints.allow(&version),
        _ => false,
    }
}

impl Maintainer {
    fn read(node: &Node) -> Result<Self> {
        let fields = entry_fields(node)?;
        Ok(Self { name: tidy(fields.get("name"))?, email: tidy(fields.get("email"))?, url: tidy(fields.get("url"))? })
    }
}

impl Dependency {
    fn read(node: &Node) -> Result<Self> {
        let fields = entry_fields(node)?;
        let alias = fields.text("alias")?;
        if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')) {
            let error = Diagnostic::error("an alias has only letters, digits, - and _");
            return Err(error.at(fields.get("alias").span()).into());
        }
        Ok(Self {
            name: tidy(fields.get("name"))?,
            alias,
            version: tidy(fields.get("version"))?,
            repository: tidy(fields.get("repository"))?,
            condition: tidy(fields.get("condition"))?,
            tags: fields.list("tags", tidy)?,
            enabled: fields.flag("enabled")?,
            imports: fields.list("import-values", |node| Ok(Import::read(node)))?.into_iter().flatten().collect(),
            written: node.clone(),
        })
    }

    /// The key of its values, and its folder in `# Source:` lines.
    pub fn known_as(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    pub fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(message).at(self.written.get("name").span().or(self.written.span()))
    }
}

impl Import {
    /// Helm passes over an entry that is neither a name nor a map.
    fn read(node: &Node) -> Option<Self> {
        if let Some(name) = node.as_str() {
            return Some(Self { child: format!("exports.{name}"), parent: ".".to_owned() });
        }
        node.as_map()?;
        let path = |key| if node.get(key).is_null() { "<nil>".to_owned() } else { go::print(node.get(key)) };
        Some(Self { child: path("child"), parent: path("parent") })
    }
}

fn first_document(source: &Arc<Source>) -> Result<Node> {
    let first = yaml::load(source, &mut Vec::new())?.into_iter().next();
    let node = first.map(|document| document.node).unwrap_or_default();
    Fields::of(&node)?;
    Ok(node)
}

fn entry_fields(node: &Node) -> Result<Fields<'_>> {
    if node.is_null() {
        return Err(Error::from(Diagnostic::error("this list cannot have an empty entry").at(node.span())));
    }
    Fields::of(node)
}

/// A text field on one line, without characters that don't print.
fn tidy(node: &Node) -> Result<String> {
    let spaced = fields::text(node)?.replace(char::is_whitespace, " ");
    Ok(spaced.chars().filter(|&c| !c.is_control() && go::is_printable(c)).collect())
}
