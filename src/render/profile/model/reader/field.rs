//! What is known of a values key: what it accepts, and the profiles that have it.

use crate::render::profile::catalog::{KeySet, Profile};

/// What a key accepts.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    Bool,
    Count,
    Text,
    /// A string or number that prints as Helm prints it.
    Quantity,
    /// A string or a number, where the chart takes only the string.
    TextOrNumber,
    Choice(&'static [&'static str]),
    List(fn() -> Shape),
    Map(fn() -> Shape),
    /// `open` lets other keys pass without a warning.
    Section {
        fields: &'static [Field],
        open: bool,
    },
    /// The provider's own settings.
    Machine,
}

/// A declared values key.
#[derive(Debug)]
pub struct Field {
    pub key: &'static str,
    pub about: &'static str,
    pub gate: Gate,
    pub shape: fn() -> Shape,
}

/// The profiles in which a field exists.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// The set of keys that a profile must have; with none, every profile has the field.
    set: Option<KeySet>,
    /// Under a profile that follows a chart, it needs `poolctl.extensions`.
    extension: bool,
}

impl Gate {
    pub const ALL: Self = Self { set: None, extension: false };

    pub const fn of(set: KeySet) -> Self {
        Self { set: Some(set), extension: false }
    }

    pub const fn extension(self) -> Self {
        Self { extension: true, ..self }
    }

    pub fn is_open(self, profile: &Profile, extensions: bool) -> bool {
        if self.extension && profile.follows_chart() && !extensions {
            return false;
        }
        self.set.is_none_or(|set| profile.has_keys(set))
    }
}
