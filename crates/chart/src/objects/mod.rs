//! The built-in objects: what `.` holds at the top of a template.

mod capabilities;
mod files;
mod metadata;

pub use capabilities::KubeVersion;

use super::gotemplate::{Map, Value, types};
use super::reads::{self, covers};
use super::values::Member;
use super::{Install, Options};

/// One chart's part in a render.
pub struct Scope<'a> {
    pub member: &'a Member<'a>,
    /// Such as `parent/charts/child`. Its templates' names start with this.
    pub path: String,
    /// Shared by all its templates, so that what one sets in it, the next one finds.
    pub dot: Map,
}

/// What every chart of a release shares.
struct Common<'a> {
    options: &'a Options,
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
        ("Revision", Value::Int(install.options.revision.unwrap_or(1).into())),
        ("Service", "Helm".into()),
    ]);
    let release = release.watched(|key| {
        reads::note(|reads| {
            reads.is_upgrade |= covers(key, &["IsInstall", "IsUpgrade"]);
            reads.revision |= covers(key, &["Revision"]);
        })
    });
    let capabilities = capabilities::capabilities(kubernetes, install.options);
    let mut scopes = Vec::new();
    add_scopes(
        root,
        root.name.to_owned(),
        values,
        &Common { options: install.options, release, capabilities },
        &mut scopes,
    );
    scopes
}

fn add_scopes<'a>(
    member: &'a Member<'a>,
    path: String,
    values: Map,
    common: &Common<'_>,
    scopes: &mut Vec<Scope<'a>>,
) -> Map {
    let subcharts = Map::new();
    let dot = map([
        ("Capabilities", common.capabilities.clone()),
        ("Chart", metadata::chart(member, scopes.is_empty(), common.options)),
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

fn map<const N: usize>(entries: [(&str, Value); N]) -> Map {
    Map::of(&types::ANY_MAP, entries.map(|(key, value)| (key.into(), value)))
}
