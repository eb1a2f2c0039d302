//! The versions of Helm whose bytes the engine can give.

use std::fmt;
use std::str::FromStr;

/// A minor version of Helm. Each stands for one release: 3.19.0, 4.1.3 and 4.2.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HelmVersion {
    V3_19,
    V4_1,
    #[default]
    V4_2,
}

impl HelmVersion {
    pub const ALL: [Self; 3] = [Self::V3_19, Self::V4_1, Self::V4_2];

    pub fn name(self) -> &'static str {
        match self {
            Self::V3_19 => "3.19",
            Self::V4_1 => "4.1",
            Self::V4_2 => "4.2",
        }
    }
}

impl fmt::Display for HelmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for HelmVersion {
    type Err = &'static str;

    /// Takes `3.19`, and also `v3.19.0` as `helm version` prints it.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let minor = poolctl_base::semver::Semver::parse(text).map(|read| format!("{}.{}", read.major, read.minor));
        let known = Self::ALL.into_iter().find(|known| Some(known.name()) == minor.as_deref());
        known.ok_or("poolctl knows Helm 3.19, 4.1 and 4.2")
    }
}
