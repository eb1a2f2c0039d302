//! Kubernetes versions, as far as their order matters.

use poolctl_base::semver::Semver;

/// A version's three numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u64,
    pub minor: u64,
    patch: u64,
}

impl Version {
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
