//! Kubernetes versions, as far as their order matters.

/// The three numbers of a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u32,
    pub minor: u32,
    patch: u32,
}

impl Version {
    /// Reads `v1.33.4`, with or without the `v`, the patch, and what follows `-` or `+`.
    pub fn parse(text: &str) -> Option<Self> {
        let core = text.trim_start_matches('v').split(['-', '+']).next()?;
        let mut numbers = core.split('.').map(str::parse::<u32>);
        let (major, minor) = (numbers.next()?.ok()?, numbers.next()?.ok()?);
        Some(Self { major, minor, patch: numbers.next().unwrap_or(Ok(0)).ok()? })
    }

    /// Whether going to `next` leaves out a minor version.
    pub fn skips_to(self, next: Self) -> bool {
        next.major > self.major || (next.major == self.major && next.minor > self.minor.saturating_add(1))
    }
}
