//! Approvals: each lets one reviewed row of a plan through the gate, and nothing else.

mod file;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use file::Approval;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::parallel;

use super::input::Input;
use super::plan::{Plan, PlanRow};
use crate::sources::disk::{self, Disk};
use crate::sources::write;

/// Where the files are, from the top of the repository.
const FOLDER: &str = ".poolctl/approvals";

/// Theirs is no YAML file's ending, as Flux and linters take every such file in a repository for a manifest.
const ENDING: &str = "approval";

/// What the approvals say of a row.
#[derive(Clone, Debug, Default)]
pub enum Review {
    #[default]
    Missing,
    /// By a file, or else by its token.
    Approved { reason: String, file: Option<String> },
    /// A file approves another change of the same owner.
    Misfit { file: String, differences: Vec<String> },
    /// A file approves this very change, and the old revision has that file already.
    Spent { file: String },
}

impl Review {
    pub fn is_approved(&self) -> bool {
        matches!(self, Self::Approved { .. })
    }
}

/// The approvals of a repository.
pub struct Approvals {
    folder: PathBuf,
    pending: Vec<(PathBuf, Approval)>,
    /// The files that the old revision has too. One that can't be read any more is no fault.
    spent: Vec<(PathBuf, Option<Approval>)>,
    /// What the old revision has, also where the working tree no longer does.
    earlier: Vec<(PathBuf, Option<Approval>)>,
    /// There is an old revision, so a pending approval is a part of the change.
    has_revision: bool,
}

fn near(input: &Input) -> &Path {
    input.config.as_deref().or(input.values.near()).unwrap_or(Path::new("."))
}

fn folder(input: &Input) -> PathBuf {
    disk::normal(&Disk::Working.root(near(input)).join(FOLDER))
}

/// Gives each row of an explained plan its review, by the files around `input` and the `tokens` of `--approve`.
pub fn review(
    plan: &mut Plan,
    input: &Input,
    revision: Option<&str>,
    tokens: &[String],
    warnings: &mut Warnings,
) -> Result<()> {
    // Without a folder nothing can be spent, and git need not be asked.
    let revision = revision.filter(|_| folder(input).is_dir());
    Approvals::read(input, revision)?.review(plan, tokens, warnings);
    Ok(())
}

fn files(disk: &Disk, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = if disk.is_folder(folder)? { disk.walk(folder)? } else { Vec::new() };
    files.retain(|file| file.extension().is_some_and(|ending| ending == ENDING));
    Ok(files)
}

impl Approvals {
    /// Those of the repository around `input`. The ones that `revision` has are spent, under whatever name.
    pub fn read(input: &Input, revision: Option<&str>) -> Result<Self> {
        let (near, folder) = (near(input), folder(input));
        let (mut pending, mut spent, mut earlier) = (Vec::new(), Vec::new(), Vec::new());
        let present = files(&Disk::Working, &folder)?;
        if let Some(revision) = revision {
            let disk = Disk::at(revision, near)?;
            earlier.extend(
                files(&disk, &folder)?.into_iter().map(|path| (path.clone(), Approval::read(&disk, &path).ok())),
            );
        }
        for path in present {
            let approval = Approval::read(&Disk::Working, &path);
            if has(&earlier, &path, approval.as_ref().ok()) {
                spent.push((path, approval.ok()));
            } else {
                pending.push(approval.map(|approval| (path, approval)));
            }
        }
        Ok(Self { folder, pending: diagnostic::all(pending)?, spent, earlier, has_revision: revision.is_some() })
    }

    /// As [`review`].
    pub fn review(&self, plan: &mut Plan, tokens: &[String], warnings: &mut Warnings) {
        let reviews = parallel::map(plan.rows.iter().collect(), |row| self.review_row(row, tokens));
        let mut used = HashSet::new();
        for (row, (review, token)) in plan.rows.iter_mut().zip(reviews) {
            row.review = review;
            used.extend(token);
        }
        for token in tokens.iter().filter(|token| !used.contains(*token)) {
            let warning = Diagnostic::warning(format!("no row of the plan has the approval {token}"));
            warnings.push(warning.help("a token covers one change exactly; `plan -o json` has those of this one"));
        }
    }

    /// The review of a row, and its token if that had to be worked out.
    fn review_row(&self, row: &PlanRow, tokens: &[String]) -> (Review, Option<String>) {
        let own: Vec<&(PathBuf, Approval)> =
            self.pending.iter().filter(|(_, approval)| approval.is_about(row)).collect();
        let spent = self.spent.iter().filter_map(|(path, approval)| Some((path, approval.as_ref()?)));
        let spent: Vec<(&PathBuf, &Approval)> = spent.filter(|(_, approval)| approval.is_about(row)).collect();
        let is_worth_a_token = !(own.is_empty() && spent.is_empty() && tokens.is_empty());
        let Some(needed) = is_worth_a_token.then(|| Approval::of(row, "")).flatten() else {
            return (Review::Missing, None);
        };
        let compared = own.iter().map(|(path, approval)| (disk::name(path), approval, approval.differences(&needed)));
        let review = match compared.min_by_key(|(_, _, differences)| differences.len()) {
            Some((file, approval, differences)) if differences.is_empty() => {
                Review::Approved { reason: approval.reason.clone(), file: Some(file) }
            }
            _ if tokens.contains(&needed.token) => Review::Approved { reason: "by --approve".to_owned(), file: None },
            Some((file, _, differences)) => Review::Misfit { file, differences },
            None => match spent.iter().find(|(_, approval)| approval.token == needed.token) {
                Some((path, _)) => Review::Spent { file: disk::name(path) },
                None => Review::Missing,
            },
        };
        (review, Some(needed.token))
    }

    /// What it takes to approve `rows`: a file for each, in place of the one that it has in the same change.
    /// `remarks` gives what the plan says of a row.
    pub fn approve(&self, rows: &[&PlanRow], reason: &str, remarks: impl Fn(&PlanRow) -> Vec<String>) -> Edits {
        let mut edits = Edits::default();
        for row in rows {
            let Some(mut approval) = Approval::of(row, reason) else { continue };
            while has(&self.earlier, &self.folder.join(approval.file_name()), Some(&approval)) {
                approval.repeat += 1;
            }
            let path = self.folder.join(approval.file_name());
            let outdated = self
                .pending
                .iter()
                .filter(|(other, earlier)| self.has_revision && earlier.is_about(row) && *other != path);
            edits.removed.extend(outdated.map(|(other, _)| other.clone()));
            edits.written.push((path, approval.text(&remarks(row))));
        }
        edits
    }

    /// What it takes to be rid of the spent files.
    pub fn prune(&self) -> Edits {
        Edits { removed: self.spent.iter().map(|(path, _)| path.clone()).collect(), ..Edits::default() }
    }
}

/// Whether `files` has this path, or this approval under another.
fn has(files: &[(PathBuf, Option<Approval>)], path: &Path, approval: Option<&Approval>) -> bool {
    files.iter().any(|(other, earlier)| other == path || (approval.is_some() && earlier.as_ref() == approval))
}

/// The approval files to write and to remove.
#[derive(Default)]
pub struct Edits {
    pub written: Vec<(PathBuf, String)>,
    pub removed: Vec<PathBuf>,
}

impl Edits {
    pub fn write(&self) -> Result<()> {
        let written = self.written.iter().map(|(path, text)| write::FileChange::write(path.clone(), text.as_str()));
        write::commit(written.chain(self.removed.iter().cloned().map(write::FileChange::remove)).collect())
    }
}
