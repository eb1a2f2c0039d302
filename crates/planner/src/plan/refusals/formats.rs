//! The forms that Cluster API asks of text.

use std::net::IpAddr;

use poolctl_base::duration;
use serde::Deserialize;

use crate::k8s::names;
use crate::version::Version;

/// A form that a string must have.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Version,
    ImageVersion,
    Duration,
    Time,
    AddressRange,
    CountRange,
    LabelKey,
    LabelValue,
    Name,
    MachineName,
    Percentage,
    NotEmpty,
}

impl Format {
    /// What is wrong with `text`, as a predicate.
    pub fn fault(self, text: &str) -> Option<&'static str> {
        let (fits, rule) = match self {
            Self::Version => (is_full_version(text), "must be a version of three numbers, such as v1.33.4"),
            Self::ImageVersion => (is_image_version(text), "must be a version"),
            Self::NotEmpty => (!text.is_empty(), "may not be empty"),
            Self::Duration => (duration::seconds(text).is_some(), "must be a duration, such as 5m"),
            Self::Time => (is_time(text), "must be a time, such as 2026-01-31T12:00:00Z"),
            Self::AddressRange => (is_address_range(text), "must be a range of addresses, such as 10.0.0.0/16"),
            Self::CountRange => (is_count_range(text), "must be a range, such as [1-3]"),
            Self::LabelKey => (names::is_label_key(text), "must have the form of a label's key"),
            Self::LabelValue => (
                text.is_empty() || names::is_label_name(text),
                "must have the form of a label's value, of at most 63 characters",
            ),
            Self::Name => (names::is_subdomain(text), "must be a name of lowercase letters, digits, '-' and '.'"),
            Self::MachineName => (text.contains("{{ .random }}"), "must have {{ .random }} in it"),
            Self::Percentage => (
                text.strip_suffix('%').is_some_and(|digits| digits.parse::<i64>().is_ok()),
                "must be a whole number or a percentage",
            ),
        };
        (!fits).then_some(rule)
    }
}

fn is_full_version(text: &str) -> bool {
    let core = text.split(['-', '+']).next().unwrap_or_default();
    Version::parse(text).is_some() && core.split('.').count() >= 3
}

fn is_image_version(tag: &str) -> bool {
    tag.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) && !tag.contains('+')
}

fn is_time(text: &str) -> bool {
    crate::k8s::time(text).is_some()
}

fn is_address_range(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else { return false };
    match (address.parse::<IpAddr>(), bits.parse::<u8>()) {
        (Ok(address), Ok(bits)) => bits <= if address.is_ipv4() { 32 } else { 128 },
        _ => false,
    }
}

fn is_count_range(text: &str) -> bool {
    let ends = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once('-'));
    ends.is_some_and(|(least, most)| least.parse::<u32>().is_ok() && most.parse::<u32>().is_ok())
}
