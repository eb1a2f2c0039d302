//! Versions and constraints as Helm reads them, which is looser than the specification and unlike Cargo.

mod constraints;

use std::cmp::Ordering;
use std::fmt;

pub use constraints::Constraints;

/// Bytes in the longest version that Helm reads.
const LONGEST: usize = 256;

/// A version such as `v1.33.4-rc.1+build.5`.
#[derive(Clone, Debug, Default)]
pub struct Semver {
    pub major: u64,
    pub minor: u64,
    pub patch: u64,
    pub prerelease: String,
    pub metadata: String,
    /// The text that it was read from.
    pub original: String,
}

/// The text of a version in its parts, before the numbers are read.
struct Parts<'a> {
    numbers: Vec<&'a str>,
    prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Option<Self> {
        let (text, metadata) = labels_after(text.strip_prefix('v').unwrap_or(text), '+')?;
        let (text, prerelease) = labels_after(text, '-')?;
        let numbers: Vec<&str> = text.split('.').collect();
        (numbers.len() <= 3).then_some(Self { numbers, prerelease, metadata })
    }

    /// The version, with zero for each number that is left out.
    fn version(&self) -> Option<Semver> {
        let has_leading_zero = |label: &str| label.len() > 1 && label.starts_with('0') && is_digits(label);
        if self.prerelease.split('.').any(has_leading_zero) {
            return None;
        }
        let number = |index: usize| self.numbers.get(index).map_or(Some(0), |digits| digits.parse().ok());
        let (prerelease, metadata) = (self.prerelease.to_owned(), self.metadata.to_owned());
        Some(Semver {
            major: number(0)?,
            minor: number(1)?,
            patch: number(2)?,
            prerelease,
            metadata,
            ..Semver::default()
        })
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits off the labels after `marker`, if it is there. Each must be letters, digits and hyphens.
fn labels_after(text: &str, marker: char) -> Option<(&str, &str)> {
    let Some((before, labels)) = text.split_once(marker) else { return Some((text, "")) };
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    labels.split('.').all(is_label).then_some((before, labels))
}

impl Semver {
    /// Takes a leading `v`, leading zeros, and one or two numbers in place of three.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > LONGEST {
            return None;
        }
        Some(Self { original: text.to_owned(), ..Parts::split(text)?.version()? })
    }

    /// How many of the three numbers were written.
    pub fn numbers_given(&self) -> usize {
        Parts::split(&self.original).map_or(0, |parts| parts.numbers.len())
    }

    pub fn numbers(&self) -> [u64; 3] {
        [self.major, self.minor, self.patch]
    }

    /// Precedence, in which metadata plays no part.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.numbers().cmp(&other.numbers()).then_with(|| self.compare_prereleases(other))
    }

    /// A release comes after its prereleases. Among their labels, numbers come before words.
    fn compare_prereleases(&self, other: &Self) -> Ordering {
        fn labels(version: &Semver) -> impl Iterator<Item = Result<u64, &str>> {
            version.prerelease.split('.').map(|label| label.parse().map_err(|_| label))
        }
        self.prerelease.is_empty().cmp(&other.prerelease.is_empty()).then_with(|| labels(self).cmp(labels(other)))
    }
}

impl fmt::Display for Semver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)?;
        for (marker, labels) in [('-', &self.prerelease), ('+', &self.metadata)] {
            if !labels.is_empty() {
                write!(f, "{marker}{labels}")?;
            }
        }
        Ok(())
    }
}
