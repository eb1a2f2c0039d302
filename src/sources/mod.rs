//! The outside world, and the resources in which other tools keep values.

pub mod calling_helm;
pub mod charts;
pub mod config;
pub mod cozystack;
pub mod disk;
mod embedded;
pub mod files;
pub mod fleet;
mod git;
pub mod gitops;
pub mod helm;
mod ignore;
pub mod inventory;
pub mod kubectl;
pub mod kustomize;
pub mod live;
pub mod lookup;
pub mod needs;
mod pattern;
pub mod postponed;
pub mod program;
mod pull;
pub mod scratch;
pub mod unrelated;
pub mod write;
