//! What the page shows, kept as new as the files and the clusters.
//!
//! Each request looks whether a file has changed. Each live cluster is read on a thread of its own, so that a slow one
//! holds up no page and no other cluster.

mod connection;
mod files;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use connection::Connection;
use files::Files;
use poolctl_base::diagnostic::{Error, Result};

use crate::ops::input::Input;
use crate::ops::overview::{Entry, Overview, Seen};
use crate::sources::lookup;

/// The pause between two readings of a live cluster.
const LIVE_PAUSE: Duration = Duration::from_secs(4);
/// How long the start waits for a first cluster to answer, and then for the others.
const FIRST_ANSWER: Duration = Duration::from_secs(10);
const OTHER_ANSWERS: Duration = Duration::from_secs(2);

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
    /// By their contexts. There are none without state.
    pub connections: BTreeMap<Option<String>, Connection>,
}

/// The last reading, and what tells whether it is still good.
struct Cache {
    reading: Reading,
    files: Files,
    /// The contexts whose state is newer than their clusters.
    news: BTreeSet<Option<String>>,
}

impl Store {
    /// Fails if the configuration or a state file cannot be read, as there is then no earlier one to show.
    pub fn open(mut input: Input) -> Result<Arc<Self>> {
        input.state.backlog = Some(Arc::default());
        let cache = Cache { reading: Reading::default(), files: Files::new(&input), news: BTreeSet::new() };
        let store = Arc::new(Self { input, cache: Mutex::new(cache) });
        let Reading { config_error, connections, .. } = store.current();
        let state_error = connections.into_values().find_map(|one| one.error).filter(|_| !store.input.state.live);
        if let Some(error) = config_error.or(state_error) {
            return Err(error);
        }
        let mut deadline = Instant::now() + FIRST_ANSWER;
        while Instant::now() < deadline {
            let answers: Vec<bool> = store.cache().reading.connections.values().map(Connection::has_answered).collect();
            if !answers.contains(&false) {
                break;
            }
            if answers.contains(&true) {
                deadline = deadline.min(Instant::now() + OTHER_ANSWERS);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(store)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn current(self: &Arc<Self>) -> Reading {
        let Cache { reading, files, news } = &mut *self.cache();
        let changes = files.read_changed();
        reading.config_error = changes.as_ref().err().cloned();
        let changes = changes.unwrap_or_default();
        if self.input.state.is_given() {
            let contexts: BTreeSet<&Option<String>> = files.entries().map(Entry::context).collect();
            reading.connections.retain(|context, _| self.input.state.live || contexts.contains(context));
            for context in contexts {
                let is_new = !reading.connections.contains_key(context);
                let connection = reading.connections.entry(context.clone()).or_default();
                if !self.input.state.live && (is_new || changes.has_new_state) {
                    connection.take(Seen::read(files.input(), Default::default(), None));
                    news.insert(context.clone());
                } else if is_new {
                    let (store, context) = (self.clone(), context.clone());
                    std::thread::spawn(move || store.follow(&context));
                }
            }
        }
        if changes.has_new_entries || !news.is_empty() {
            files.render(news, |context| reading.connections.get(context)?.seen.as_ref());
            news.clear();
            reading.overview = Arc::new(Overview::new(files.entries()));
        }
        reading.clone()
    }

    /// Has the next page read the files again, however coarse the disk's clock is.
    pub fn forget(&self, files: &[std::path::PathBuf]) {
        self.cache().files.forget(files);
    }

    /// Reads the live cluster of `context` again and again, while some entry names it.
    fn follow(self: &Arc<Self>, context: &Option<String>) {
        loop {
            let mut cache = self.cache();
            let Cache { reading, files, .. } = &mut *cache;
            let Some(input) = files.entries_of(context).next().map(|entry| entry.input.clone()) else {
                reading.connections.remove(context);
                return;
            };
            let connection = reading.connections.entry(context.clone()).or_default();
            connection.ask();
            let earlier = connection.seen.clone();
            drop(cache);

            // Values that the cluster holds may decide what else is needed of it.
            if lookup::catch_up(&input.state) {
                self.cache().files.forget_context(context);
                self.current();
            }
            let needs = Entry::needs(self.cache().files.entries_of(context));
            let seen = Seen::read(&input, needs, earlier.as_deref());
            let mut cache = self.cache();
            cache.reading.connections.entry(context.clone()).or_default().take(seen);
            cache.news.insert(context.clone());
            drop(cache);
            std::thread::sleep(LIVE_PAUSE);
        }
    }
}
