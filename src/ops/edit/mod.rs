//! Editing a node group in a values file, in two steps: a preview with the plan and the new text,
//! and then a save.

mod changes;
mod description;
mod destination;
mod exact;
mod fields;
mod gpus;
mod groups;
mod layer;
mod settings;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

pub use changes::{Taint, TaintMatch};
pub use description::Description;
pub use fields::Choices;
pub use gpus::MOST_GPUS;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::encoding::{self, Encoding};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::Action;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{DEPLOYMENT, Objects};
pub use settings::{Label, Scale, Settings};

use super::gate::Gate;
use super::input::{self, Input};
use super::redacted;
use super::render::Loaded;
use crate::ops::plan::{self, Plan, PlanRow};
use crate::render::profile::model::input::group::Group;
use crate::render::profile::model::{self, ProfileRelease, Scope, Target};
use crate::render::secrets::SecretValues;
use crate::sources::disk::{self, Disk};
use crate::sources::live::StateSource;
use crate::sources::write::{self, FileChange};
use crate::values::edit::Editor;
use crate::values::{self, SetFlag};

/// How the names of KubeVirt's instance types for GPUs start.
const GPU_SERIES: &str = "gn1.";

/// An edit of one group, and the files that it is made to.
pub struct Request {
    pub input: Input,
    /// The group to edit; without one, the default group.
    pub group: Option<String>,
    pub edit: Edit,
    /// Files whose plain values other releases read too. The edit goes on top of those, and never into them.
    pub shared: Vec<PathBuf>,
}

/// What is done to a group.
pub enum Edit {
    Add(Settings),
    Set(Settings),
    /// The labels and taints of one node of the group.
    SetNode {
        node: String,
        settings: Settings,
    },
    Remove,
}

/// An edit that is valid and planned, and not yet saved.
pub struct Preview {
    pub plan: Plan,
    pub new_text: String,
    /// The values files as they were read.
    files: Vec<ValuesFile>,
    /// Which of them the edit goes to.
    edited: usize,
}

/// A values file as it was read.
struct ValuesFile {
    path: PathBuf,
    source: Arc<Source>,
    encoding: Encoding,
}

/// A lock on the folders of a request's files: while it lasts, no other poolctl changes them.
pub struct Lock {
    _folders: Vec<Option<File>>,
}

/// Waits for the files of `request`. Taken before the preview, it also makes sure that the save succeeds.
pub fn lock(request: &Request) -> Result<Lock> {
    let folder_of = |file: &PathBuf| Some(file.canonicalize().ok()?.parent()?.to_owned());
    // In one order, so that two edits cannot wait for each other.
    let folders: BTreeSet<PathBuf> = request.input.values.files.iter().filter_map(folder_of).collect();
    Ok(Lock { _folders: diagnostic::all(folders.iter().map(|folder| write::lock(folder)))? })
}

pub fn preview(request: &Request, warnings: &mut Warnings) -> Result<Preview> {
    let input = &request.input;
    let paths = &input.values.files;
    if paths.is_empty() || paths.iter().any(|path| disk::is_stdin(path)) {
        return Err(Diagnostic::error("there is no file to edit").help("name it with -f").into());
    }
    let files = diagnostic::all(paths.iter().cloned().map(ValuesFile::read))?;
    let mut sources: Vec<Arc<Source>> = files.iter().map(|file| file.source.clone()).collect();

    // Warnings are given once, for the values as they will be.
    let old = input.load(vec![target(input, &sources, &mut Vec::new())?], Scope::Pools, &mut Vec::new())?;
    let release = &old.releases[0];
    let name = request.group_in(release)?;
    let is_shared = |file: usize| request.shared.contains(&paths[file]);
    let destination = destination::find(&sources, release, name, is_shared)?;
    check_not_overridden(&input.values.flags, release, name)?;

    let source = &files[destination.file].source;
    let mut editor = Editor::new(&source.name, &source.text, destination.document, destination.base)?;
    let wanted = groups::wanted(release, name, &request.edit)?;
    layer::write(&mut editor, &release.target, &destination.beneath, &wanted)?;
    sources[destination.file] = Source::new(&source.name, editor.text(), SourceKind::Values);

    let new = target(input, &sources, warnings)?;
    exact::check(&new, &wanted, &source.name)?;
    let new = ProfileRelease::read(new, &old.state, Scope::Pools, warnings)?;
    let fallback = model::fallback_warning();
    let is_told = warnings.iter().any(|warning| warning.message == fallback.message);
    if new.target.has_fallback_groups && new.pools.iter().any(|pool| release.pool(&pool.name).is_err()) && !is_told {
        warnings.push(fallback);
    }
    let mut plan = plan_between(&old, &new, &input.state, warnings)?;
    if input.state.is_given() && !old.state.is_blank {
        plan = without_absent_machines(plan, &old.state);
    }
    if editor.text() != source.text && !matches!(request.edit, Edit::SetNode { .. }) {
        warnings.extend(doubt(&editor, &new, name, &plan.rows));
    }
    Ok(Preview { plan, new_text: editor.text().to_owned(), files, edited: destination.file })
}

impl Preview {
    /// The file that the edit goes to, as it is now.
    pub fn file(&self) -> &Source {
        &self.files[self.edited].source
    }

    pub fn changes_text(&self) -> bool {
        self.new_text != self.file().text
    }

    /// A unified diff of the file, with its secrets hidden.
    pub fn diff(&self) -> String {
        let file = self.file();
        redacted::stream_diff(&file.text, &self.new_text, [&file.name; 2], &SecretValues::default())
    }

    /// Whether machines are, or may be, replaced or removed.
    pub fn endangers_machines(&self) -> bool {
        let gate = Gate { deny: vec![Action::Roll, Action::Shrink, Action::Delete], ..Gate::default() };
        self.plan.rows.iter().flat_map(|row| &row.found.actions).any(|action| gate.denies(*action))
    }

    /// Two previews have the same one only if they read the same files, write the same text and plan the same actions.
    pub fn fingerprint(&self) -> String {
        let texts: Vec<&str> = self.files.iter().map(|file| file.source.text.as_str()).collect();
        let actions: Vec<_> = self.plan.rows.iter().map(|row| &row.found.actions).collect();
        text::fingerprint(&(texts, &self.new_text, actions))
    }

    /// Whether the file has the new text now.
    pub fn is_saved(&self) -> bool {
        ValuesFile::read(self.files[self.edited].path.clone()).is_ok_and(|file| file.source.text == self.new_text)
    }

    /// Writes the new text, unless a file has changed since the preview, whose plan would then be wrong.
    pub fn save(&self, _lock: &Lock) -> Result<()> {
        for file in &self.files {
            // A pipe cannot be read a second time.
            if file.path.is_file() && ValuesFile::read(file.path.clone())?.source.text != file.source.text {
                return Err(write::changed_meanwhile(&file.path));
            }
        }
        let file = &self.files[self.edited];
        let [old, new] = [&file.source.text, &self.new_text].map(|text| encoding::encode(text, file.encoding));
        write::commit(vec![FileChange::write(file.path.clone(), new).expecting(Some(old))])
    }
}

impl ValuesFile {
    fn read(path: PathBuf) -> Result<Self> {
        let name = disk::name(&path);
        let (text, encoding) = encoding::decode(&name, Disk::Working.bytes(&path, SourceKind::Values)?)?;
        Ok(Self { path, source: Source::new(name, text, SourceKind::Values), encoding })
    }
}

impl Request {
    fn group_in<'a>(&'a self, release: &'a ProfileRelease) -> Result<&'a str> {
        let name = self.group.as_deref().or(release.default_group.as_deref()).or(release.only_pool());
        name.ok_or_else(|| {
            Diagnostic::error("no group was named").help("name one, or set defaultNodeGroup in the values").into()
        })
    }
}

/// The one release of `input`, with `sources` for the text of its files.
fn target(input: &Input, sources: &[Arc<Source>], warnings: &mut Warnings) -> Result<Target> {
    input::only(input.targets_of(sources, warnings)?)
}

/// A flag that sets the group would hide from the plan what the file's new value does.
fn check_not_overridden(flags: &[SetFlag], release: &ProfileRelease, name: &str) -> Result<()> {
    let by_flags = values::merge(Vec::new(), flags, &|_| Ok(String::new()))?.swap_remove(0).values;
    let is_overridden = match release.only_pool() {
        Some(_) => Group::FIELDS.iter().any(|field| by_flags.has(field.key)),
        None => by_flags.get("nodeGroups").has(name),
    };
    if is_overridden {
        let error = Diagnostic::error(format!("a --set flag changes the group {name} too, and is not saved"));
        return Err(error.help("leave that flag out").into());
    }
    Ok(())
}

/// What may surprise the user about an edit that is valid.
fn doubt(editor: &Editor, release: &ProfileRelease, name: &str, pools: &[PlanRow]) -> Option<Diagnostic> {
    if release.target.profile.has_pool_chart() && editor.get(&["nodeGroups", name]).is_some_and(Node::is_null) {
        let message = format!("{name} is now null here, which poolctl accepts and Cozystack's chart does not");
        return Some(Diagnostic::warning(message).help("for Helm, delete the group from every file that has it"));
    }
    let machine = &release.pool(name).ok()?.machine;
    if machine.summary.starts_with(GPU_SERIES) && machine.size.gpus == 0 {
        let message = format!("{name} has the instance type {}, which is for GPUs, and lists none", machine.summary);
        return Some(Diagnostic::warning(message).help("name each device under `gpus`"));
    }
    let is_unused = machine.summary.is_empty() && !groups::values_of(&release.target, name).get("resources").is_empty();
    let help = is_unused.then_some("where a group has both `resources`, its instance type is not used");
    let changes_nothing = pools.iter().all(|pool| pool.action() == Action::None);
    changes_nothing.then(|| Diagnostic::warning("this edit changes no rendered object").maybe_help(help))
}

/// A group that was never applied has no machines to lose.
fn without_absent_machines(mut plan: Plan, state: &State) -> Plan {
    for row in &mut plan.rows {
        if row.id.kind == DEPLOYMENT.kind && state.objects.find(DEPLOYMENT, &row.id.namespace, &row.id.name).is_none() {
            row.found.machines.removed = 0;
        }
    }
    Plan::of(plan.rows, state)
}

fn plan_between(old: &Loaded, new: &ProfileRelease, source: &StateSource, warnings: &mut Warnings) -> Result<Plan> {
    let new_side = old.side(std::slice::from_ref(new), &Objects::default(), false, new.namespace())?;
    let old_side = old.side(&old.releases, &new_side.snapshot.objects, false, new.namespace())?;
    let sides = poolctl_base::change::Change { old: old_side, new: new_side };
    let mut plan = plan::compare(&sides, &old.state);
    // The edit changes only a file, so it does not wait on advice.
    if let Err(error) = plan::add_outlooks(&mut plan.rows, &sides.new.snapshot, &old.state, source) {
        warnings.push(Diagnostic::warning(format!("the risks of this edit were not checked: {error}")));
    }
    Ok(plan)
}
