//! The Kubernetes version that values ask for.

use poolctl_base::text;
use poolctl_base::yaml::{Node, go};

use super::input::scalars;
use super::reader::{At, Reader};
use crate::render::profile::catalog::Profile;

/// `v1.33` of `v1.33.4`.
pub fn minor(version: &str) -> &str {
    let after_dot = version.find('.').map_or(0, |dot| dot + 1);
    let digits = version[after_dot..].bytes().take_while(u8::is_ascii_digit).count();
    &version[..after_dot + digits]
}

/// 33 of `v1.33.4`.
pub fn minor_number(version: &str) -> Option<u32> {
    minor(version).strip_prefix("v1.")?.parse().ok()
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
    if let Some(guess) = [with_v.as_str(), minor(&with_v)].into_iter().find(|guess| is_supported(guess, profile)) {
        rule = format!("did you mean \"{guess}\"? {rule}");
    }
    scalars::refuse(reader, &version.place, &written, "a supported Kubernetes version", &rule)
}

fn is_supported(version: &str, profile: &Profile) -> bool {
    if profile.kubernetes.is_empty() { is_full(version) } else { profile.kubernetes.contains_key(version) }
}

/// Whether it is like `v1.33.4` or `v1.33.4-rc.1`.
fn is_full(version: &str) -> bool {
    let is_number = |part: &&str| part.parse::<u32>().is_ok_and(|number| number.to_string() == *part);
    let is_word = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let core = match version.split_once(['-', '+']) {
        Some((core, suffix)) if suffix.split(['.', '-', '+']).all(is_word) => core,
        Some(_) => return false,
        None => version,
    };
    let numbers: Vec<&str> = core.strip_prefix('v').unwrap_or_default().split('.').collect();
    numbers.len() == 3 && numbers.iter().all(is_number)
}

/// Unquoted, 1.30 is the number 1.3, so a number is taken from the file.
fn as_written(version: &At<Node>) -> String {
    match &version.place.span {
        Some(span) if version.as_f64().is_some() && span.line().is_some() => span.text().to_owned(),
        _ => go::print(version),
    }
}
