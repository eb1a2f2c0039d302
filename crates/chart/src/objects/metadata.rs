//! `.Chart`. Helm 3 gives templates its own structs, and Helm 4 turns each into a map of the same fields.

use poolctl_base::semver::Semver;

use crate::gotemplate::{Element, Field, List, Map, Type, Value, types};
use crate::load::{Dependency, Maintainer};
use crate::reads::{self, Watch, covers};
use crate::values::Member;
use crate::{HelmVersion, Options};

static CHART: Type = Type::plain("struct { chart.Metadata; IsRoot bool }", Element::Other);
static METADATA: Type = Type::plain("chart.Metadata", Element::Other);
static MAINTAINER: Type = Type::plain("*chart.Maintainer", Element::Other);
static MAINTAINERS: Type = Type::plain("[]*chart.Maintainer", Element::Other);
static DEPENDENCY: Type = Type::plain("*chart.Dependency", Element::Other);
static DEPENDENCIES: Type = Type::plain("[]*chart.Dependency", Element::Other);

/// The fields whose types differ between Helm 3 and Helm 4.
const RETYPED: [&str; 5] = ["Dependencies", "Keywords", "Maintainers", "Metadata", "Sources"];

pub fn chart(member: &Member<'_>, is_root: bool, options: &Options) -> Value {
    let watch: Watch = if is_root { watch_root } else { watch_subchart };
    let suffix = options.version_suffix.as_deref().filter(|_| is_root);
    let mut fields = fields(member, suffix);
    if is_helm_3() {
        // Go embeds the struct, so that its fields have both names.
        let embedded = Value::watched(&METADATA, fields.clone(), watch);
        fields.push(Field::new("Metadata", embedded).json("-"));
    }
    fields.push(Field::new("IsRoot", is_root));
    if is_helm_3() { Value::watched(&CHART, fields, watch) } else { as_map(fields).watched(watch).into() }
}

fn watch_subchart(key: Option<&[u8]>) {
    reads::note(|reads| reads.helm_version |= covers(key, &RETYPED));
}

fn watch_root(key: Option<&[u8]>) {
    watch_subchart(key);
    reads::note(|reads| reads.chart_version |= covers(key, &["Version"]));
}

fn fields(member: &Member<'_>, suffix: Option<&str>) -> Vec<Field> {
    let metadata = &member.chart.metadata;
    let version = match suffix.zip(Semver::parse(&metadata.version)) {
        Some((suffix, version)) => Semver { metadata: suffix.to_owned(), ..version }.to_string(),
        None => metadata.version.clone(),
    };
    let annotations = match &metadata.annotations {
        Some(entries) => string_map(entries.iter().map(|(key, text)| (key.as_str(), text.as_str()))),
        None => Map::nil(&types::STRING_MAP),
    };
    let dependencies = member.dependencies.iter().map(|entry| dependency(entry, member.is_selected));
    // Helm 3 keeps a written `[]` until it has gone through the list.
    let is_kept_empty = is_helm_3() && !member.is_selected && metadata.dependencies.as_ref().is_some_and(Vec::is_empty);
    let dependencies =
        if is_kept_empty { List::of(&DEPENDENCIES, Vec::new()) } else { list(&DEPENDENCIES, dependencies) };
    vec![
        optional("Name", "name", member.name),
        optional("Home", "home", metadata.home.as_str()),
        optional("Sources", "sources", strings(&metadata.sources)),
        optional("Version", "version", version),
        optional("Description", "description", metadata.description.as_str()),
        optional("Keywords", "keywords", strings(&metadata.keywords)),
        optional("Maintainers", "maintainers", list(&MAINTAINERS, metadata.maintainers.iter().map(maintainer))),
        optional("Icon", "icon", metadata.icon.as_str()),
        optional("APIVersion", "apiVersion", metadata.api_version.as_str()),
        optional("Condition", "condition", metadata.condition.as_str()),
        optional("Tags", "tags", metadata.tags.as_str()),
        optional("AppVersion", "appVersion", metadata.app_version.as_str()),
        optional("Deprecated", "deprecated", metadata.deprecated),
        optional("Annotations", "annotations", annotations),
        optional("KubeVersion", "kubeVersion", metadata.kube_version.as_str()),
        optional("Dependencies", "dependencies", dependencies),
        optional("Type", "type", metadata.sort.as_str()),
    ]
}

fn maintainer(entry: &Maintainer) -> Value {
    let fields = vec![
        optional("Name", "name", entry.name.as_str()),
        optional("Email", "email", entry.email.as_str()),
        optional("URL", "url", entry.url.as_str()),
    ];
    record(&MAINTAINER, fields)
}

fn dependency(entry: &Dependency, is_selected: bool) -> Value {
    let imports =
        entry.imports.iter().map(|import| string_map([("child", &*import.child), ("parent", &*import.parent)]).into());
    let fields = vec![
        Field::new("Name", if is_selected { entry.known_as() } else { &entry.name }).json("name"),
        optional("Version", "version", entry.version.as_str()),
        Field::new("Repository", entry.repository.as_str()).json("repository"),
        optional("Condition", "condition", entry.condition.as_str()),
        optional("Tags", "tags", strings(&entry.tags)),
        optional("Enabled", "enabled", is_selected || entry.enabled),
        optional("ImportValues", "import-values", list(&types::ANY_LIST, imports)),
        optional("Alias", "alias", entry.alias.as_str()),
    ];
    record(&DEPENDENCY, fields)
}

/// The watches note it when a template reads something that this decides.
fn is_helm_3() -> bool {
    reads::helm_unnoted() == HelmVersion::V3_19
}

/// A field that Helm 3 leaves out of JSON when it is empty.
fn optional(name: &'static str, json_name: &'static str, value: impl Into<Value>) -> Field {
    Field::new(name, value).json(json_name).omit_empty()
}

fn record(of: &'static Type, fields: Vec<Field>) -> Value {
    if is_helm_3() { Value::structure(of, fields) } else { as_map(fields).into() }
}

fn as_map(fields: Vec<Field>) -> Map {
    Map::of(&types::ANY_MAP, fields.into_iter().map(|field| (field.name.into(), field.value)))
}

fn list(type_in_helm_3: &'static Type, items: impl Iterator<Item = Value>) -> List {
    let items: Vec<Value> = items.collect();
    match (is_helm_3(), items.is_empty()) {
        (true, true) => List::nil(type_in_helm_3),
        (true, false) => List::of(type_in_helm_3, items),
        (false, _) => List::new(items),
    }
}

fn strings(items: &[String]) -> List {
    list(&types::STRING_LIST, items.iter().map(|item| item.as_str().into()))
}

fn string_map<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Map {
    Map::of(&types::STRING_MAP, entries.into_iter().map(|(key, text)| (key.into(), text.into())))
}
