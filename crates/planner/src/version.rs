//! Versions of Kubernetes and of providers, as far as their order matters.

use std::fmt;

use serde::Deserialize;

use poolctl_base::semver::Semver;

/// A version's three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    major: u64,
    pub minor: u64,
    patch: u64,
}

/// The versions of a provider that a fact holds for. An end that is not given is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionRange {
    pub since: Option<Version>,
    pub below: Option<Version>,
}

impl VersionRange {
    pub fn contains(self, version: Version) -> bool {
        self.since.is_none_or(|since| version >= since) && self.below.is_none_or(|below| version < below)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl TryFrom<String> for Version {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("this is not a version")
    }
}

impl Version {
    /// The first release of a minor version of Cluster API.
    pub const fn v1(minor: u64) -> Self {
        Self { major: 1, minor, patch: 0 }
    }

    /// Reads `v1.33.4`, with or without the `v`, the patch, and what follows `-` or `+`.
    pub fn parse(text: &str) -> Option<Self> {
        let Semver { major, minor, patch, .. } = Semver::parse(text).filter(|read| read.numbers_given() > 1)?;
        Some(Self { major, minor, patch })
    }

    /// Whether going to `next` leaves out a minor version.
    pub fn skips_to(self, next: Self) -> bool {
        next.major > self.major || (next.major == self.major && next.minor > self.minor.saturating_add(1))
    }
}
