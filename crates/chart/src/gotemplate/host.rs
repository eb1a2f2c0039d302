//! What a render asks of the program around it.

use poolctl_base::source::Span;

use super::Value;

/// Where random values and the time come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chance {
    /// The operating system's generator and clock.
    Real,
    /// Predictable stand-ins that cost nothing. They are for comparing renders, and must never be applied.
    Seeded {
        seed: u64,
        /// Seconds since 1970.
        instant: i64,
    },
}

/// The arguments of a call of `lookup`.
pub struct Lookup<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// The place of a call.
#[derive(Clone, Debug)]
pub struct Site {
    pub span: Span,
    /// The calls of `include`, `template` and `tpl` that led there, innermost first.
    pub callers: Vec<Span>,
}

pub trait Host {
    /// The object or list that `query` names, or an empty map.
    fn lookup(&mut self, query: &Lookup, site: &Site) -> Result<Value, String>;

    /// Hears of each call of a function whose result differs from one run of Helm to the next.
    fn chance(&mut self, function: &'static str, site: &Site);
}
