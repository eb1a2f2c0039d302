//! The built-in objects: what `.` holds at the top of a template.

mod capabilities;
mod files;

pub use capabilities::KubeVersion;

use super::Install;
use super::gotemplate::{List, Map, Value, types};
use super::load::Dependency;
use super::values::Member;

/// One chart's part in a render.
pub struct Scope<'a> {
    pub member: &'a Member<'a>,
    /// Such as `parent/charts/child`. Its templates' names start with this.
    pub path: String,
    /// Shared by all its templates, so that what one sets in it, the next one finds.
    pub dot: Map,
}

/// What every chart of a release shares.
struct Common {
    release: Map,
    capabilities: Value,
}

/// The scope of each chart, parents before their subcharts.
pub fn scopes<'a>(
    root: &'a Member<'a>,
    values: Map,
    install: &Install<'_>,
    kubernetes: &KubeVersion,
) -> Vec<Scope<'a>> {
    let release = map([
        ("Name", install.release.into()),
        ("Namespace", install.namespace.into()),
        ("IsInstall", (!install.options.is_upgrade).into()),
        ("IsUpgrade", install.options.is_upgrade.into()),
        ("Revision", Value::Int(1)),
        ("Service", "Helm".into()),
    ]);
    let capabilities = capabilities::capabilities(kubernetes, &install.options.api_versions);
    let mut scopes = Vec::new();
    add_scopes(root, root.name.to_owned(), values, &Common { release, capabilities }, &mut scopes);
    scopes
}

fn add_scopes<'a>(
    member: &'a Member<'a>,
    path: String,
    values: Map,
    common: &Common,
    scopes: &mut Vec<Scope<'a>>,
) -> Map {
    let subcharts = Map::new();
    let dot = map([
        ("Capabilities", common.capabilities.clone()),
        ("Chart", chart(member, scopes.is_empty()).into()),
        ("Files", files::files(&member.chart.files).into()),
        ("Release", common.release.clone().into()),
        ("Subcharts", subcharts.clone().into()),
        ("Values", values.retyped(&types::VALUES).into()),
    ]);
    scopes.push(Scope { member, path: path.clone(), dot: dot.clone() });
    for child in &member.children {
        // Helm reads the name as a path, so a subchart with a dot in its name gets no values.
        let own = child.name.split('.').try_fold(values.clone(), |map, key| map.get(key.as_bytes())?.as_map().cloned());
        let path = format!("{path}/charts/{}", child.name);
        subcharts.insert(child.name, add_scopes(child, path, own.unwrap_or_else(Map::new), common, scopes));
    }
    dot
}

impl Scope<'_> {
    /// The `.` for the template called `name`.
    pub fn enter(&self, name: &str) -> Value {
        let template = map([("BasePath", format!("{}/templates", self.path).into()), ("Name", name.into())]);
        self.dot.insert("Template", template.retyped(&types::VALUES));
        self.dot.retyped(&types::VALUES).into()
    }
}

/// `.Chart`
fn chart(member: &Member<'_>, is_root: bool) -> Map {
    let metadata = &member.chart.metadata;
    let annotations = match &metadata.annotations {
        Some(entries) => string_map(entries.iter().map(|(key, text)| (key.as_str(), text.as_str()))),
        None => Map::nil(&types::STRING_MAP),
    };
    let maintainers = metadata.maintainers.iter().map(|one| {
        map([
            ("Email", one.email.as_str().into()),
            ("Name", one.name.as_str().into()),
            ("URL", one.url.as_str().into()),
        ])
    });
    let dependencies = member.dependencies.iter().map(|entry| dependency(entry, member.is_selected));
    map([
        ("APIVersion", metadata.api_version.as_str().into()),
        ("Annotations", annotations.into()),
        ("AppVersion", metadata.app_version.as_str().into()),
        ("Condition", metadata.condition.as_str().into()),
        ("Dependencies", list(dependencies)),
        ("Deprecated", metadata.deprecated.into()),
        ("Description", metadata.description.as_str().into()),
        ("Home", metadata.home.as_str().into()),
        ("Icon", metadata.icon.as_str().into()),
        ("IsRoot", is_root.into()),
        ("Keywords", list(metadata.keywords.iter().map(String::as_str))),
        ("KubeVersion", metadata.kube_version.as_str().into()),
        ("Maintainers", list(maintainers)),
        ("Name", member.name.into()),
        ("Sources", list(metadata.sources.iter().map(String::as_str))),
        ("Tags", metadata.tags.as_str().into()),
        ("Type", metadata.sort.as_str().into()),
        ("Version", metadata.version.as_str().into()),
    ])
}

fn dependency(entry: &Dependency, is_selected: bool) -> Map {
    let imports =
        entry.imports.iter().map(|import| string_map([("child", &*import.child), ("parent", &*import.parent)]));
    map([
        ("Alias", entry.alias.as_str().into()),
        ("Condition", entry.condition.as_str().into()),
        ("Enabled", (is_selected || entry.enabled).into()),
        ("ImportValues", list(imports)),
        ("Name", if is_selected { entry.known_as() } else { &entry.name }.into()),
        ("Repository", entry.repository.as_str().into()),
        ("Tags", list(entry.tags.iter().map(String::as_str))),
        ("Version", entry.version.as_str().into()),
    ])
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Map {
    Map::of(&types::ANY_MAP, entries.map(|(key, value)| (key.into(), value)))
}

fn string_map<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Map {
    Map::of(&types::STRING_MAP, entries.into_iter().map(|(key, text)| (key.into(), text.into())))
}

fn list(items: impl Iterator<Item: Into<Value>>) -> Value {
    List::new(items.map(Into::into).collect()).into()
}
