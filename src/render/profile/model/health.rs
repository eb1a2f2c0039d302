//! When a pool's machines count as unhealthy, and how many may be before remediation stops.

use poolctl_base::duration;
use serde::Serialize;

use super::input::filled;
use super::input::group::Group;
use super::input::scalars::Share;
use super::reader::Reader;

const READY_FALSE_TIMEOUT: &str = "300s";

/// The settings of a pool's MachineHealthCheck.
#[derive(Clone, Debug, Serialize)]
pub struct Health {
    /// YAML: a count or a quoted percentage.
    pub max_unhealthy: String,
    pub startup: Wait,
    pub unknown: Wait,
    pub not_ready: Wait,
}

/// A duration as v1beta1 and as v1beta2 write it.
#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    pub text: String,
    pub seconds: u32,
}

impl Wait {
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), seconds: duration::seconds(text).unwrap_or_default().ceil() as u32 }
    }
}

impl Health {
    pub fn read(group: &Group, reader: &mut Reader<'_>) -> Self {
        let usual = &reader.profile.pools;
        let startup = Wait::new(filled(&group.node_startup_timeout).unwrap_or(&usual.node_startup_timeout));
        if let Some(given) = &group.node_startup_timeout
            && (1..30).contains(&startup.seconds)
        {
            let warning = given.place.warning("Cluster API refuses a startup timeout under 30s");
            reader.note(warning.help("raise it, or write 0s to turn it off"));
        }
        let max_unhealthy = filled(&group.max_unhealthy).unwrap_or(&usual.max_unhealthy);
        Self {
            max_unhealthy: Share(max_unhealthy.to_owned()).to_yaml(),
            startup,
            unknown: Wait::new(filled(&group.ready_unknown_timeout).unwrap_or(&usual.ready_unknown_timeout)),
            not_ready: Wait::new(filled(&group.ready_false_timeout).unwrap_or(READY_FALSE_TIMEOUT)),
        }
    }
}
