//! What every other folder builds on: diagnostics, source positions, limits and text.

pub mod diagnostic;
pub mod encoding;
pub mod limits;
pub mod parallel;
pub mod progress;
pub mod secrecy;
pub mod source;
pub mod text;
