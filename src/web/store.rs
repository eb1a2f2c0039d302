//! What the page shows, kept as new as the files and the cluster.
//!
//! Each request looks whether a file has changed. A live cluster is read on a thread of its own, so that a slow one
//! holds up no page.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use poolctl_base::diagnostic::{Error, Result};
use poolctl_planner::status::PATIENCE;

use crate::ops::input::{Input, Site};
use crate::ops::overview::members::{self, Member};
use crate::ops::overview::{Overview, Sightings};
use crate::ops::status::Sighting;

/// The pause between two readings of a live cluster.
const LIVE_PAUSE: Duration = Duration::from_secs(4);
/// Values can lead to files that they don't name, so they are read again this often in any case.
const VALUES_LIFE: Duration = Duration::from_secs(15);

pub struct Store {
    input: Input,
    held: Mutex<Held>,
}

/// All that one page is made from.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub overview: Arc<Overview>,
    /// Why the fleet's configuration cannot be read. The overview is then the last one that could.
    pub config_error: Option<Error>,
    /// Why the state of a context cannot be read. What was last seen of it is still shown.
    pub state_errors: BTreeMap<Option<String>, Error>,
    pub sightings: Sightings,
}

#[derive(Default)]
struct Held {
    snapshot: Snapshot,
    /// It remembers the objects of the state files, until one of those changes.
    input: Option<Input>,
    members: Arc<Vec<Member>>,
    values: Vec<Stamp>,
    state: Vec<Stamp>,
    read_at: Option<Instant>,
}

/// What changes when a file is written.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    written: Option<SystemTime>,
    length: u64,
}

fn stamps(files: Vec<PathBuf>) -> Vec<Stamp> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok();
        let written = metadata.as_ref().and_then(|metadata| metadata.modified().ok());
        Stamp { path, written, length: metadata.map_or(0, |metadata| metadata.len()) }
    };
    files.into_iter().map(stamp).collect()
}

impl Store {
    /// Fails if the configuration or a state file cannot be read, as there is then no earlier one to show.
    pub fn open(input: Input) -> Result<Arc<Self>> {
        let store = Arc::new(Self { input, held: Mutex::default() });
        let Snapshot { config_error, state_errors, .. } = store.current();
        if let Some(error) = config_error.or(state_errors.into_values().next()) {
            return Err(error);
        }
        if store.input.state.live {
            store.read_live();
            let store = store.clone();
            std::thread::spawn(move || {
                loop {
                    std::thread::sleep(LIVE_PAUSE);
                    store.read_live();
                }
            });
        }
        Ok(store)
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn current(&self) -> Snapshot {
        let mut held = self.held();
        // The stamps are taken first, so that a write during the reading is noticed the next time.
        let (values, state) = (stamps(members::files(&self.input)), stamps(self.input.state.paths()));
        let is_old = held.read_at.is_none_or(|time| time.elapsed() > VALUES_LIFE);
        if !is_old && values == held.values && state == held.state {
            return held.snapshot.clone();
        }
        if state != held.state || held.input.is_none() {
            held.input = Some(Input { state: self.input.state.unread(), ..self.input.clone() });
        }
        let input = held.input.clone().unwrap_or_default();
        match members::read(&input) {
            Ok(members) => (held.members, held.snapshot.config_error) = (Arc::new(members), None),
            Err(error) => held.snapshot.config_error = Some(error),
        }
        let has_new_context = held.members.iter().any(|member| !held.snapshot.sightings.contains_key(member.context()));
        if input.state.is_given() && !input.state.live && (state != held.state || has_new_context) {
            for site in members::sites(&held.members) {
                held.take(&site, Sighting::of(&site, PATIENCE));
            }
        }
        (held.values, held.state, held.read_at) = (values, state, Some(Instant::now()));
        held.assemble();
        held.snapshot.clone()
    }

    /// Has the next page read the files again, however coarse the disk's clock is.
    pub fn forget(&self) {
        self.held().read_at = None;
    }

    fn read_live(&self) {
        let members = self.held().members.clone();
        for site in members::sites(&members) {
            let sighting = Sighting::of(&site, PATIENCE);
            let mut held = self.held();
            held.take(&site, sighting);
            held.assemble();
        }
    }
}

impl Held {
    fn take(&mut self, site: &Site, sighting: Result<Sighting>) {
        let (snapshot, context) = (&mut self.snapshot, &site.context);
        match sighting {
            Ok(sighting) => {
                snapshot.sightings.insert(context.clone(), Arc::new(sighting));
                snapshot.state_errors.remove(context);
            }
            Err(error) => drop(snapshot.state_errors.insert(context.clone(), error)),
        }
    }

    fn assemble(&mut self) {
        let snapshot = &mut self.snapshot;
        snapshot.overview = Arc::new(Overview::new(&self.members, &snapshot.sightings, &snapshot.overview));
    }
}
