//! The entries of the fleet, each read again when a file of it has changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use poolctl_base::diagnostic::Result;
use poolctl_base::parallel;

use crate::ops::input::Input;
use crate::ops::overview::{Entry, Seen, entry};
use crate::sources::disk;

/// A chart or a folder can lead to files that nothing names, so those are read again this often in any case, unless
/// that would take more than one part in `REST` of the time.
const SHORTEST_LIFE: Duration = Duration::from_secs(2);
const REST: u32 = 10;

/// The entries of the fleet, and what their files were like when they were read.
pub struct Files {
    /// It remembers the objects of the state files, until one of those changes.
    input: Input,
    entries: Vec<Watched>,
    /// Of the configuration and the templates.
    common: Vec<Stamp>,
    state: Vec<Stamp>,
    /// When the entries that are not self-contained are read next.
    due: Instant,
}

/// One entry, and what its files were like when it was read.
struct Watched {
    entry: Entry,
    stamps: Vec<Stamp>,
    is_rendered: bool,
}

/// What a look at the files has found.
#[derive(Default)]
pub struct Changes {
    pub has_new_entries: bool,
    pub has_new_state: bool,
}

/// What changes when a file is written.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    written: Option<SystemTime>,
    length: u64,
}

fn stamps<'a>(files: &[PathBuf], folders: impl Iterator<Item = &'a Path>) -> Vec<Stamp> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok();
        let written = metadata.as_ref().and_then(|metadata| metadata.modified().ok());
        Stamp { path, written, length: metadata.map_or(0, |metadata| metadata.len()) }
    };
    let in_folders = BTreeSet::from_iter(folders).into_iter().flat_map(|folder| disk::walk(folder).unwrap_or_default());
    files.iter().cloned().chain(in_folders).map(stamp).collect()
}

/// What tells an entry from the others, whatever its files hold.
fn identity(input: &Input) -> String {
    let (values, overrides) = (&input.values, &input.overrides);
    let names = (overrides.release.as_str(), overrides.namespace.as_str(), &input.state.kubectl.context);
    format!("{:?}", (&values.files, &values.folders, names))
}

impl Files {
    pub fn new(input: &Input) -> Self {
        let input = Input { state: input.state.unread(), ..input.clone() };
        Self { input, entries: Vec::new(), common: Vec::new(), state: Vec::new(), due: Instant::now() }
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.entries.iter().map(|watched| &watched.entry)
    }

    pub fn entries_of(&self, context: &Option<String>) -> impl Iterator<Item = &Entry> + Clone {
        self.entries().filter(move |entry| entry.context() == context)
    }

    pub fn forget(&mut self, files: &[PathBuf]) {
        for watched in self.entries.iter_mut().filter(|watched| watched.entry.input.values.files == files) {
            watched.stamps.clear();
        }
    }

    pub fn forget_context(&mut self, context: &Option<String>) {
        for watched in self.entries.iter_mut().filter(|watched| watched.entry.context() == context) {
            watched.stamps.clear();
        }
    }

    /// Discovers the entries that are new or have changed. It fails if the configuration cannot be read.
    pub fn read_changed(&mut self) -> Result<Changes> {
        // The stamps are taken first, so that a write during the reading is noticed the next time.
        let common = stamps(self.input.config.as_slice(), self.input.templates.as_deref().into_iter());
        let state = stamps(&self.input.state.paths(), std::iter::empty());
        let has_new_state = state != self.state;
        if has_new_state {
            self.input.state = self.input.state.unread();
        }
        let inputs = entry::split(&self.input)?;
        let (start, is_all_new) = (Instant::now(), has_new_state || common != self.common);
        (self.common, self.state) = (common, state);

        let has_same_entries = self.entries().map(|entry| identity(&entry.input)).eq(inputs.iter().map(identity));
        let is_due = start >= self.due;
        let is_good = |Watched { entry, stamps: earlier, .. }: &Watched| {
            let is_old = is_all_new || !has_same_entries || (is_due && !entry.is_self_contained());
            !is_old && *earlier == stamps(&entry.input.values.files, entry.folders())
        };
        let good: Vec<bool> = self.entries.iter().map(is_good).collect();
        if has_same_entries && !good.contains(&false) {
            return Ok(Changes { has_new_entries: false, has_new_state });
        }

        let earlier = std::mem::take(&mut self.entries).into_iter().zip(good);
        let mut earlier: HashMap<String, _> = earlier.map(|one| (identity(&one.0.entry.input), one)).collect();
        let shared = entry::shared_files(&inputs);
        let jobs =
            inputs.into_iter().zip(shared).map(|(input, shared)| (earlier.remove(&identity(&input)), input, shared));
        self.entries = parallel::map(jobs.collect(), |(earlier, input, shared)| match earlier {
            Some((watched, true)) => watched,
            earlier => Watched::read(input, shared, earlier.map(|(watched, _)| watched.entry)),
        });
        if is_due {
            self.due = Instant::now() + SHORTEST_LIFE.max(start.elapsed() * REST);
        }
        Ok(Changes { has_new_entries: true, has_new_state })
    }

    /// Renders the entries that were read again, and those of the contexts that have `news`.
    pub fn render<'a>(
        &mut self,
        news: &BTreeSet<Option<String>>,
        seen: impl Fn(&Option<String>) -> Option<&'a Arc<Seen>> + Sync,
    ) {
        let due = self.entries.iter_mut().filter(|one| !one.is_rendered || news.contains(one.entry.context()));
        parallel::map(due.collect(), |watched: &mut Watched| {
            watched.entry.render(seen(watched.entry.context()));
            watched.is_rendered = true;
        });
    }
}

impl Watched {
    fn read(input: Input, shared: Vec<PathBuf>, earlier: Option<Entry>) -> Self {
        let stamps = stamps(&input.values.files, earlier.iter().flat_map(Entry::folders));
        let clusters = earlier.map(|entry| entry.clusters).unwrap_or_default();
        Self { entry: Entry::discover(input, shared, clusters), stamps, is_rendered: false }
    }
}
