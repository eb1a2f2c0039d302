//! Rendering every release of a `poolctl.yaml` to files: first what would change, and then a save.

mod chart;
mod file;

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::progress::Progress;
use poolctl_base::yaml::Node;
use poolctl_planner::ReleaseId;
use poolctl_planner::k8s;

use super::input::{Input, ManagementCluster};
use crate::ops::charts::ChartRender;
use crate::render::profile::model::{ProfileRelease, Scope, Target};
use crate::render::profile::{self, Claim};
use crate::render::secrets::SecretValues;
use crate::sources::charts::{Lookups, Targets};
use crate::sources::disk;
use crate::sources::fleet::{self, Fleet};
use crate::sources::inventory::{Content, Declared, Inventory};
use crate::sources::lookup::PerContext;
use crate::sources::needs::Needs;
use crate::sources::write::{self, FileChange, Readers};
use crate::values::Unresolved;

pub struct Request {
    pub config: PathBuf,
    /// The templates and the state.
    pub input: Input,
    /// Keep a live template's name where the new one means the same.
    pub keep_names: bool,
    pub progress: Progress,
}

/// How the files differ from what they should be. While this lasts, no other poolctl changes them.
pub struct Generation {
    pub differences: Vec<Difference>,
    /// How many files are as they should be.
    pub unchanged: usize,
    /// What a killed run left behind.
    leftovers: Vec<PathBuf>,
    _lock: Option<File>,
}

/// A file that is not as it should be. An absent text is an absent file.
pub struct Difference {
    pub path: PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: Option<String>,
    /// Those that `new` was rendered from.
    pub secrets: SecretValues,
    readers: Readers,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Generation> {
    let input = &request.input;
    if request.keep_names {
        input.state.require("--keep-names")?;
    }
    let config = disk::real_path(&request.config);
    let lock = match config.parent() {
        Some(folder) if config.exists() => write::lock(folder)?,
        _ => None,
    };
    let fleet = Fleet::open(&request.config)?;
    let inventory = fleet.inventory(&input.values, &PerContext::new(&input.state), warnings)?;
    let output = fleet.output();
    check_all_render(&inventory, &output)?;
    let origin = pathdiff::diff_paths(&config, disk::real_path(&output)).unwrap_or(config);
    let origin = origin.to_string_lossy().replace('\\', "/");
    let input = Input { config: Some(request.config.clone()), ..input.clone() };
    let mut rendered = Vec::new();
    for management in input.clusters_of(inventory, warnings)? {
        rendered.extend(request.render(management, &output, &origin, fleet.excluded(), warnings)?);
    }
    let (claims, differences): (Vec<Claim>, Vec<Option<Difference>>) = rendered.into_iter().unzip();
    profile::check_claims(&claims)?;
    let differences: Vec<Difference> = differences.into_iter().flatten().collect();
    let unchanged = claims.len() - differences.len();
    let mut generation = Generation { differences, unchanged, leftovers: Vec::new(), _lock: lock };
    generation.add_strays(&output, &claims, &origin)?;
    Ok(generation)
}

impl Request {
    /// What each release of `management` claims, and how its file differs.
    fn render(
        &self,
        management: ManagementCluster,
        output: &Path,
        origin: &str,
        excluded: &[String],
        warnings: &mut Warnings,
    ) -> Result<Vec<(Claim, Option<Difference>)>> {
        let (input, Targets { built_in: targets, charted }) = (management.input, management.targets);
        let state = input.state.read(|| Needs::of(&targets))?;
        // Each release is validated, rendered and dropped in turn, so that a fleet needs little memory.
        let loaded = input.load_with(Vec::new(), state, Scope::Everything, warnings)?;

        let lookups = Lookups::new(&input.state, &loaded.state.objects);
        self.progress.during(targets.len() + charted.len(), |step| {
            let of_charts = fleet::in_parallel(charted, warnings, |release, _| {
                step();
                let render = ChartRender::new(release, &lookups)?;
                let (claim, objects) = (render.claim(), chart::resources(&render, excluded)?);
                let name = format!("{}.yaml", claim.release);
                // Spaces at the end of a line stay, as in a chart's block of text they are data.
                let text = format!("{}\n{}", file::heading(&name, origin), k8s::print(&objects));
                let difference = compare(output.join(&name), text, &render.release.given.values)?;
                Ok((claim, difference.map(|found| Difference { secrets: render.secrets(&lookups), ..found })))
            })?;
            let of_profiles = fleet::in_parallel(targets, warnings, |target, warnings| {
                step();
                // These files take the place of the chart, so what the chart would refuse does not matter.
                let target = Target { for_stock_chart: false, ..target };
                let release = ProfileRelease::read(target, &loaded.state, Scope::Everything, warnings)?;
                let objects = loaded.render(&release, self.keep_names)?;
                let claim = Claim::new(&release, &objects);
                // Both parts are valid names, so this cannot lead out of the folder.
                let name = format!("{}.yaml", claim.release);
                let text = file::text(&file::heading(&name, origin), &objects);
                let difference = compare(output.join(&name), text, &release.target.given.values)?;
                Ok((claim, difference))
            })?;
            Ok(of_profiles.into_iter().chain(of_charts).collect())
        })
    }
}

/// A release whose chart is missing would lose its file, and so its machines.
fn check_all_render(inventory: &Inventory, output: &Path) -> Result<()> {
    let has_file = |id: &ReleaseId| output.join(&id.namespace).join(format!("{}.yaml", id.name)).exists();
    let is_lost =
        |one: &&Declared| one.is_helm_release() && matches!(one.content, Content::Unread) && has_file(&one.release.id);
    let warnings =
        inventory.releases.iter().filter(is_lost).filter_map(|one| one.unresolved.first()).map(Unresolved::warning);
    diagnostic::none(warnings.map(|found| Diagnostic { severity: diagnostic::Severity::Error, ..found }).collect())
}

/// `values` are those that `new` was rendered from.
fn compare(path: PathBuf, new: String, values: &Node) -> Result<Option<Difference>> {
    let old = file::read(&path)?;
    // git on Windows may check the file out with other line ends.
    if old
        .as_ref()
        .is_some_and(|old| old == new.as_bytes() || String::from_utf8_lossy(old).replace("\r\n", "\n") == new)
    {
        return Ok(None);
    }
    Ok(Some(Difference {
        path,
        old,
        new: Some(new),
        secrets: SecretValues::of(values),
        readers: Readers::of_values(values),
    }))
}

impl Generation {
    /// Finds our files whose release is gone, and what a killed run left behind.
    fn add_strays(&mut self, output: &Path, claims: &[Claim], origin: &str) -> Result<()> {
        let current: HashSet<&str> = claims.iter().map(|claim| claim.release.as_str()).collect();
        for namespace in entries(output) {
            for entry in entries(&output.join(&namespace)) {
                let name = format!("{}/{}", namespace.to_string_lossy(), entry.to_string_lossy());
                let path = output.join(&namespace).join(entry);
                let is_unused = name.strip_suffix(".yaml").is_some_and(|release| !current.contains(release));
                if write::is_leftover(&path) {
                    self.leftovers.push(path);
                } else if is_unused && file::starts_with(&path, &file::heading(&name, origin)) {
                    let old = file::read(&path)?;
                    self.differences.push(Difference {
                        path,
                        old,
                        new: None,
                        secrets: SecretValues::default(),
                        readers: Readers::Everyone,
                    });
                }
            }
        }
        Ok(())
    }

    /// Makes the files as they should be. Only with `force` does it overwrite one that is not ours.
    pub fn save(self, force: bool) -> Result<()> {
        if !force {
            diagnostic::none(self.differences.iter().filter_map(in_the_way).collect())?;
        }
        for path in &self.leftovers {
            let _ = fs::remove_file(path);
        }
        let removed = self.differences.iter().filter(|difference| difference.new.is_none());
        let emptied: Vec<PathBuf> =
            removed.filter_map(|difference| difference.path.parent().map(Path::to_owned)).collect();
        let change = |Difference { path, old, new, readers, .. }| match new {
            Some(text) => FileChange::write(path, text).expecting(old).only_for(readers),
            None => FileChange::remove(path).expecting(old),
        };
        write::commit(self.differences.into_iter().map(change).collect())?;
        for folder in emptied {
            // This fails, as it should, on a folder that still has files.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

fn in_the_way(difference: &Difference) -> Option<Diagnostic> {
    if file::is_ours(difference.old.as_ref()?) {
        return None;
    }
    let message = format!("{} is in the way, and poolctl did not write it", difference.path.display());
    Some(Diagnostic::error(message).help("move it, or pass --force to overwrite it"))
}

/// The names in a folder; none if it is no folder.
fn entries(folder: &Path) -> BTreeSet<OsString> {
    let Ok(listing) = fs::read_dir(Path::new(".").join(folder)) else { return BTreeSet::new() };
    listing.flatten().map(|entry| entry.file_name()).collect()
}
