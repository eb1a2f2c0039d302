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

/// The files and the state that the page shows, read again as they change.
pub struct Store {
    input: Input,
    cache: Mutex<Cache>,
}

/// The files and the state as they were last read: all that one page is made from.
#[derive(Clone, Default)]
pub struct Reading {
    pub overview: Arc<Overview>,
    /// Why the fleet's configuration cannot be read. The overview is then the last one that could.
    pub config_error: Option<Error>,
    /// Why the state of a context cannot be read. What was last seen of it is still shown.
    pub state_errors: BTreeMap<Option<String>, Error>,
    pub sightings: Sightings,
}

/// The last reading, and what tells whether it is still good.
#[derive(Default)]
struct Cache {
    reading: Reading,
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
        let store = Arc::new(Self { input, cache: Mutex::default() });
        let Reading { config_error, state_errors, .. } = store.current();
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

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn current(&self) -> Reading {
        let mut cache = self.cache();
        // The stamps are taken first, so that a write during the reading is noticed the next time.
        let (values, state) = (stamps(members::files(&self.input)), stamps(self.input.state.paths()));
        let is_old = cache.read_at.is_none_or(|time| time.elapsed() > VALUES_LIFE);
        if !is_old && values == cache.values && state == cache.state {
            return cache.reading.clone();
        }
        if state != cache.state || cache.input.is_none() {
            cache.input = Some(Input { state: self.input.state.unread(), ..self.input.clone() });
        }
        let input = cache.input.clone().unwrap_or_default();
        match members::read(&input) {
            Ok(members) => (cache.members, cache.reading.config_error) = (Arc::new(members), None),
            Err(error) => cache.reading.config_error = Some(error),
        }
        let has_new_context =
            cache.members.iter().any(|member| !cache.reading.sightings.contains_key(member.context()));
        if input.state.is_given() && !input.state.live && (state != cache.state || has_new_context) {
            for site in members::sites(&cache.members) {
                cache.take(&site, Sighting::of(&site, PATIENCE));
            }
        }
        (cache.values, cache.state, cache.read_at) = (values, state, Some(Instant::now()));
        cache.assemble();
        cache.reading.clone()
    }

    /// Has the next page read the files again, however coarse the disk's clock is.
    pub fn forget(&self) {
        self.cache().read_at = None;
    }

    fn read_live(&self) {
        let members = self.cache().members.clone();
        for site in members::sites(&members) {
            let sighting = Sighting::of(&site, PATIENCE);
            let mut cache = self.cache();
            cache.take(&site, sighting);
            cache.assemble();
        }
    }
}

impl Cache {
    fn take(&mut self, site: &Site, sighting: Result<Sighting>) {
        let (reading, context) = (&mut self.reading, &site.context);
        match sighting {
            Ok(sighting) => {
                reading.sightings.insert(context.clone(), Arc::new(sighting));
                reading.state_errors.remove(context);
            }
            Err(error) => drop(reading.state_errors.insert(context.clone(), error)),
        }
    }

    fn assemble(&mut self) {
        let reading = &mut self.reading;
        reading.overview = Arc::new(Overview::new(&self.members, &reading.sightings, &reading.overview));
    }
}
