//! The guard: admission policies that refuse a write that would replace or delete machines, and permits for such writes.
//!
//! A policy puts each write that it refuses into words, such as `delete Cluster lab`, and asks the API server's
//! authorizer whether those words are permitted. A [`Permit`] is a Role that lists them. Parameters would not do: a
//! policy must pass for every one of its parameters, so two permits could not stand side by side.
//!
//! So the words are worked out twice, by the server in CEL and here for a permit. Each type has the two ways next to
//! each other, and `tests/system/guard` holds them together on a real server.

mod event;
mod field;
mod permit;
mod policy;
mod scope;
#[cfg(test)]
mod tests;
mod watch;
mod words;

pub use permit::{Permit, Write, writes};
pub use policy::{Enforcement, policies};

/// A string in CEL. Only the program's own names are given to it.
fn quoted(text: &str) -> String {
    format!("'{text}'")
}

/// The CEL that follows the keys of `path` from a map, and gives an optional value.
fn optional(path: &str) -> String {
    path.split('.').map(|key| format!(".?{key}")).collect()
}
