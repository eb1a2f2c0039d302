//! What the fuzzers in `tests/fuzz` run. Each function takes any bytes, and panics only on a bug.

use poolctl_base::duration;
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node};
use poolctl_base::{diagnostic, encoding};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Objects, quantity};

use crate::ops::parity::Check;
use crate::ops::plan::{self, Side};
use crate::ops::post_render;
use crate::render::profile::Engine;
use crate::render::profile::model::{Overrides, ProfileRelease, Scope, Target};
use crate::report;
use crate::values::edit::Editor;
use crate::values::{self, SetFlag, SetKind};

static ENGINE: std::sync::LazyLock<Engine> = std::sync::LazyLock::new(Engine::default);

/// The value; an error must at least be printable.
fn shown<T>(result: diagnostic::Result<T>) -> Option<T> {
    result.map_err(|error| error.0.iter().take(3).for_each(|found| drop(report::diagnostics::show(found)))).ok()
}

/// Values survive being written, and valid ones render to YAML and have parity.
pub fn values(bytes: &[u8]) -> Option<()> {
    let (text, _) = shown(encoding::decode("values", bytes.to_vec()))?;
    let given = shown(crate::sources::files::given(&Source::new("values", text, SourceKind::Values)))?;
    yaml::to_yaml(&given.values);
    for text in [yaml::to_file(&given.values), yaml::inline(&given.values)] {
        // YAML allows a key on one line only 1024 characters.
        let read = yaml::load_text("written", &text).map(Node::floats);
        assert!(text.len() > 1000 || read.is_ok_and(|read| read == given.values), "{text}");
    }
    let (state, warnings) = (State::default(), &mut Vec::new());
    let target = shown(Target::resolve(given, &Overrides::default(), warnings))?;
    let release = shown(ProfileRelease::read(target, &state, Scope::Everything, warnings))?;
    for object in crate::ops::render::release(&ENGINE, &release, &state, false).ok()? {
        assert_eq!(object.parse().unwrap().key_in(""), object.key, "{}", object.text);
    }
    let check = Check { engine: &ENGINE, state: &state, against: None, as_data: false, secrets: None };
    let pools = check.run(&release, &[], &Default::default(), warnings).ok()?;
    assert!(pools.iter().all(|pool| pool.equal), "{}", report::parity::text(&pools));
    Some(())
}

/// Each line is a `--set` flag of the kind that its length picks.
pub fn set(bytes: &[u8]) -> Option<()> {
    let kinds = [SetKind::Json, SetKind::Typed, SetKind::String, SetKind::File, SetKind::Literal];
    let flags: Vec<_> =
        str::from_utf8(bytes).ok()?.lines().map(|line| SetFlag::new(kinds[line.len() % 5], line)).collect();
    shown(values::merge(Vec::new(), &flags, &|name| Ok(name.to_owned()))).map(drop)
}

/// Quantities stay finite through the chart's arithmetic, and every hint is a quantity.
pub fn quantities(bytes: &[u8]) -> Option<()> {
    let (first, second) = str::from_utf8(bytes).ok()?.split_once(' ')?;
    duration::seconds(first);
    assert!(quantity::respellings(first).iter().all(|guess| quantity::parse(guess).is_some()));
    let (a, b) = quantity::parse(first).zip(quantity::parse(second))?;
    assert!(quantity::add(a, b).is_finite() && quantity::mul(a, b).is_finite());
    assert!(b.abs() < 1e-6 || quantity::div(a, b).is_finite());
    Some(())
}

/// A stream passes through unchanged, and any two halves of one can be planned.
pub fn manifests(bytes: &[u8]) -> Option<()> {
    let text = str::from_utf8(bytes).ok()?;
    let source = Source::new("manifest", text, SourceKind::Objects);
    let documents = shown(k8s::documents(&source))?;
    if !documents.is_empty() && documents.iter().all(|document| document.verbatim) {
        assert_eq!(k8s::write(&documents), text);
    }
    let mut old = shown(k8s::objects(&source))?;
    let new = old.split_off(old.len() / 2);
    let state = State::new(old);
    let new = Objects::new(post_render::keep_pools(poolctl_planner::keep_names(new, &state, "default"), "default"));
    let sides = poolctl_base::change::Change { old: state.objects.clone(), new };
    let pools = plan::compare(&sides.map(|objects| Side::new(objects, Vec::new(), "default")), &state);
    report::plan::View { verbose: true, ..report::plan::View::of(&pools) }.text();
    Some(())
}

/// The first line is a path and the second a value. An edit is made exactly, or changes nothing.
pub fn editor(bytes: &[u8]) -> Option<()> {
    let (path, rest) = str::from_utf8(bytes).ok()?.split_once('\n')?;
    let (value, text) = rest.split_once('\n')?;
    let (path, value): (Vec<&str>, _) = (path.split('.').take(8).collect(), yaml::load_text("value", value).ok()?);
    let mut editor = Editor::new("file", text, 0, &[]).ok()?;
    match shown(editor.set(&path, value.clone())) {
        Some(()) => assert!(value.is_collection() || value.is_null() || editor.get(&path) == Some(&value)),
        None => assert_eq!(editor.text(), text),
    }
    shown(editor.remove(&path))
}

/// Any text is parsed and run as a Go template, or refused.
pub fn template(bytes: &[u8]) -> Option<()> {
    shown(poolctl_chart::run_template(str::from_utf8(bytes).ok()?))
}

/// Whatever the fast YAML reader accepts, libyaml reads the same.
pub fn fast_yaml(bytes: &[u8]) -> Option<()> {
    yaml::quick::agrees_with_libyaml(str::from_utf8(bytes).ok()?).then_some(())
}

/// Any bytes are a chart or are refused, both as an archive and as the tar file inside one.
pub fn archive(bytes: &[u8]) -> Option<()> {
    use poolctl_chart::Chart;
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut packed, bytes).ok()?;
    shown(Chart::from_archive("chart.tgz", bytes));
    shown(Chart::from_archive("chart.tgz", &packed.finish().ok()?)).map(drop)
}
