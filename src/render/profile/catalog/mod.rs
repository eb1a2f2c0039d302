//! The built-in profiles. Each is one file in `data/`, which holds all that sets it apart from the others.

mod profile;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use poolctl_base::yaml;
pub use profile::{BootstrapKind, KeySet, Kubernetes, POOL_CHART_PREFIX, Profile, Updates};

/// Never changes: a new default would rename everybody's templates.
pub const DEFAULT: &str = "cozystack-1.6.2";

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/render/profile/catalog/data");

/// A built-in profile's file. It is parsed on first use, so that a run pays for one.
struct Entry {
    text: &'static str,
    parsed: OnceLock<Profile>,
}

static PROFILES: LazyLock<BTreeMap<&str, Entry>> = LazyLock::new(|| {
    let entry = |file: &'static include_dir::File<'_>| {
        let name = file.path().to_str()?.strip_suffix(".yaml")?;
        Some((name, Entry { text: file.contents_utf8()?, parsed: OnceLock::new() }))
    };
    DATA.files().filter_map(entry).collect()
});

pub fn names() -> impl Iterator<Item = &'static str> {
    PROFILES.keys().copied()
}

pub fn named(name: &str) -> Option<&'static Profile> {
    let (name, entry) = PROFILES.get_key_value(name)?;
    Some(
        entry
            .parsed
            .get_or_init(|| Profile { name, ..parse(entry.text).expect("a test reads every embedded profile") }),
    )
}

/// Every render waits for this, and the reader of values takes half the time of `serde_yaml`.
fn parse(text: &str) -> anyhow::Result<Profile> {
    Ok(serde_json::from_value(serde_json::to_value(yaml::load_text("", text)?)?)?)
}

pub fn default() -> &'static Profile {
    named(DEFAULT).expect("the default profile is embedded")
}

pub fn all() -> impl Iterator<Item = &'static Profile> {
    names().filter_map(named)
}
