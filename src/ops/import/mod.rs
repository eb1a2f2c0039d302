//! Writing values and a `poolctl.yaml` for the clusters that are running: first the files and the
//! plan that proves them, and then a save.

mod release_files;
mod running;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::Action;
use release_files::ReleaseFiles;

use super::input::Input;
use super::plan::Plan;
use super::plan::{self, Old};
use crate::sources::fleet::CONFIG;
use crate::sources::live::StateSource;
use crate::sources::scratch::Scratch;
use crate::sources::write::{self, FileChange, Readers};
use poolctl_planner::ReleaseId;

pub struct Request {
    pub state: StateSource,
    /// Without one, every namespace.
    pub namespace: Option<String>,
    /// Without one, every release.
    pub release: Option<String>,
}

/// The files that `import` would write, with the plan that proves them.
pub struct Import {
    pub releases: Vec<ReleaseId>,
    /// The plan of the files against the state that they were made from.
    pub proof: Plan,
    /// By their paths within the output folder.
    files: BTreeMap<PathBuf, Vec<u8>>,
    /// Those of them that only their owner may read.
    private: Vec<PathBuf>,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Import> {
    request.state.require("import")?;
    let mut found = running::find(&request.state, request.namespace.as_deref(), warnings)?;
    found.retain(|id, _| request.release.as_ref().is_none_or(|name| *name == id.name));
    if found.is_empty() {
        let place =
            request.namespace.as_ref().map_or("any namespace".to_owned(), |name| format!("the namespace {name}"));
        let error = Diagnostic::error(format!(
            "there is no such Cozystack resource, HelmRelease or Helm release with machines in {place}"
        ));
        return Err(error.help("pass -n NAMESPACE, or -A for all").into());
    }
    let mut written = diagnostic::all(found.into_iter().map(|(id, running)| ReleaseFiles::new(id, running, warnings)))?;

    // Nothing says which profile made a cluster, so each is tried until its plan is `none`.
    let mut import = request.attempt(&written)?;
    loop {
        let unproven = import.unproven();
        let mut has_more = false;
        for release in written.iter_mut().filter(|release| unproven.contains(&release.id)) {
            has_more |= release.try_next();
        }
        if unproven.is_empty() {
            break;
        }
        if !has_more {
            written.iter_mut().filter(|release| unproven.contains(&release.id)).for_each(ReleaseFiles::give_up);
            import = request.attempt(&written)?;
            break;
        }
        import = request.attempt(&written)?;
    }
    warnings.extend(written.iter().filter_map(ReleaseFiles::warning_about_defaults));
    import.hide_running_values(&written);
    Ok(import)
}

impl Request {
    /// Plans `written` from a scratch folder, so that the proof is of the bytes that will be written.
    fn attempt(&self, written: &[ReleaseFiles]) -> Result<Import> {
        let mut files = Vec::new();
        let mut entries: Vec<Node> = written.iter().map(|release| release.write(&mut files)).collect();
        if let Some(context) = &self.state.kubectl.context {
            entries.iter_mut().for_each(|entry| entry.set("context", context.as_str()));
        }
        let config =
            Node::from_entries([("version", 1.into()), ("output", "rendered".into()), ("releases", entries.into())]);
        files.push((CONFIG.into(), yaml::to_file(&config).into_bytes()));
        let releases = written.iter().map(|release| release.id.clone()).collect();
        let private = written.iter().filter_map(ReleaseFiles::private_file).collect();
        let mut import = Import { private, releases, proof: Plan::default(), files: files.into_iter().collect() };

        let scratch = Scratch::new()?;
        import.save(scratch.path(), Readers::Owner)?;
        let input = Input { config: Some(scratch.path().join(CONFIG)), state: self.state.clone(), ..Input::default() };
        let request = plan::Request { is_partial: true, ..plan::Request::new(input, Old::State) };
        import.proof = plan::run(&request, &mut Vec::new())?;
        // The files are named as they will be.
        let prefix = format!("{}{}", scratch.path().display(), std::path::MAIN_SEPARATOR);
        for cause in import.proof.rows.iter_mut().flat_map(|row| &mut row.causes) {
            cause.file = cause.file.take().map(|file| file.replace(&prefix, ""));
        }
        Ok(import)
    }
}

impl Import {
    pub fn is_proven(&self) -> bool {
        self.proof.rows.iter().all(|row| row.action() == Action::None)
    }

    /// Where a secret was left out, what runs in its place was made from that secret.
    fn hide_running_values(&mut self, written: &[ReleaseFiles]) {
        for row in &mut self.proof.rows {
            let owner = owner_by_name(&row.id.namespace, &row.id.name, &self.releases);
            let may_be_its = |release: &&ReleaseFiles| owner.is_none_or(|id| *id == release.id);
            if written.iter().filter(may_be_its).any(ReleaseFiles::lacks_secrets) {
                let of_changes =
                    row.found.changes.iter_mut().filter(|change| !change.is_name).map(|change| &mut change.from);
                let running = of_changes.chain(row.causes.iter_mut().map(|cause| &mut cause.from));
                running.filter(|value| !value.is_null()).for_each(|value| *value = HIDDEN.into());
            }
        }
    }

    /// The releases that have a row other than `none`.
    fn unproven(&self) -> HashSet<ReleaseId> {
        let mut unproven = HashSet::new();
        for row in self.proof.rows.iter().filter(|row| row.action() != Action::None) {
            match owner_by_name(&row.id.namespace, &row.id.name, &self.releases) {
                Some(id) => drop(unproven.insert(id.clone())),
                None => unproven.extend(self.releases.iter().filter(|id| id.namespace == row.id.namespace).cloned()),
            }
        }
        unproven
    }

    /// Writes the files in `folder`, and gives their paths. It overwrites nothing.
    pub fn save(&self, folder: &Path, readers: Readers) -> Result<Vec<PathBuf>> {
        let paths: Vec<PathBuf> = self.files.keys().map(|path| folder.join(path)).collect();
        let refusal = |path: &PathBuf| {
            Diagnostic::error(format!("{} is there already", path.display())).help("choose another folder")
        };
        diagnostic::none(paths.iter().filter(|path| path.symlink_metadata().is_ok()).map(refusal).collect())?;
        let change = |(path, contents): (&PathBuf, &Vec<u8>)| {
            let readers = if self.private.contains(path) { Readers::Owner } else { readers };
            FileChange::write(folder.join(path), contents.clone()).expecting(None).only_for(readers)
        };
        write::commit(self.files.iter().map(change).collect())?;
        Ok(paths)
    }
}

/// The release that an object is named after: the one with the longest such name.
fn owner_by_name<'a>(
    namespace: &str,
    name: &str,
    releases: impl IntoIterator<Item = &'a ReleaseId>,
) -> Option<&'a ReleaseId> {
    // A pool's own release is named after the pool, with one more word.
    let stem = |id: &ReleaseId| id.name.replacen("kubernetes-nodes-", "kubernetes-", 1);
    let fits = |id: &&ReleaseId| {
        id.namespace == namespace && (id.name == name || format!("{name}-").starts_with(&format!("{}-", stem(id))))
    };
    releases.into_iter().filter(fits).max_by_key(|id| stem(id).len())
}
