//! Renders the worker pools of a Cluster API cluster from Helm values, and says what a change will
//! do to the machines.
//!
//! The command line is the interface; this library offers only [`run`].

#![deny(missing_docs)]
// The tests have dependencies of their own, which the library does not use.
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod cli;
#[cfg(fuzzing)]
pub mod fuzz;
mod ops;
mod render;
mod report;
mod sources;
#[cfg(test)]
mod tests;
mod values;
mod web;

/// Runs poolctl with `arguments`, of which the first is the program's name.
///
/// The status is 0 when all is fine, 1 when a difference was found or a change denied, and 2 after
/// an error.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> std::process::ExitCode {
    cli::run(arguments.into_iter().collect(), web::serve)
}
