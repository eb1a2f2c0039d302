//! What a render asks of the program around it.

use poolctl_base::source::Span;

use super::Value;
use crate::Query;

/// Where random values and the time come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chance {
    /// The operating system's generator and clock.
    Real,
    /// Random functions return fixed values, so that two renders can be compared. They must never be applied.
    Seeded {
        seed: u64,
        /// Seconds since 1970.
        instant: i64,
    },
}

/// The place of a call.
#[derive(Clone, Debug)]
pub struct CallSite {
    pub span: Span,
    /// The calls of `include`, `template` and `tpl` that led there, innermost first.
    pub callers: Vec<Span>,
}

/// The program around a render, which answers lookups and hears of chance.
pub trait Host {
    /// The object or list that `query` names, or an empty map.
    fn lookup(&mut self, query: &Query, site: &CallSite) -> Result<Value, String>;

    /// May refuse a render, with the limit that it would pass, before a key or a slow hash is made.
    fn before_slow_call(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// Hears of each call of a function whose result differs from one run of Helm to the next.
    fn chance(&mut self, function: &'static str, site: &CallSite);
}
