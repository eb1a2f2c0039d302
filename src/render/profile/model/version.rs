//! The Kubernetes version that values ask for.

use poolctl_base::semver::Semver;
use poolctl_base::text;
use poolctl_base::yaml::{Node, go};

use super::input::scalars;
use super::reader::{At, Reader};
use crate::render::profile::catalog::Profile;

/// `v1.33` of `v1.33.4`.
pub fn minor(version: &str) -> Option<String> {
    Semver::parse(version).map(|read| format!("v{}.{}", read.major, read.minor))
}

/// 33 of `v1.33.4`.
pub fn minor_number(version: &str) -> Option<u32> {
    Semver::parse(version).filter(|read| read.major == 1)?.minor.try_into().ok()
}

/// The version as it was given, if the profile supports it.
pub fn check(version: &At<Node>, reader: &mut Reader<'_>) -> Option<String> {
    let profile = reader.profile;
    if is_supported(version.text(), profile) {
        return Some(version.text().to_owned());
    }
    let written = as_written(version);
    let mut rule = if profile.kubernetes.is_empty() {
        "write a full version such as v1.33.4".to_owned()
    } else {
        format!("{} has {}", profile.name, text::join(profile.kubernetes.keys(), ", "))
    };
    let with_v = format!("v{}", written.trim().trim_start_matches(['v', 'V']));
    let shortened = minor(&with_v).unwrap_or_default();
    if let Some(guess) = [with_v, shortened].iter().find(|guess| is_supported(guess, profile)) {
        rule = format!("did you mean \"{guess}\"? {rule}");
    }
    scalars::refuse(reader, &version.place, &written, "a supported Kubernetes version", &rule)
}

fn is_supported(version: &str, profile: &Profile) -> bool {
    if profile.kubernetes.is_empty() { is_full(version) } else { profile.kubernetes.contains_key(version) }
}

/// Whether it is like `v1.33.4` or `v1.33.4-rc.1`.
fn is_full(version: &str) -> bool {
    Semver::parse(version).is_some_and(|read| format!("v{read}") == version)
}

/// Unquoted, 1.30 is the number 1.3, so a number is taken from the file.
fn as_written(version: &At<Node>) -> String {
    match &version.place.span {
        Some(span) if version.as_f64().is_some() && span.line().is_some() => span.text().to_owned(),
        _ => go::print(version),
    }
}
