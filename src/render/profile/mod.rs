//! The built-in profiles: values become a checked model, and templates lay the model out as objects.

mod backstop;
mod bounds;
mod built_in;
pub mod catalog;
mod claims;
mod engine;
pub mod model;
mod printer;
mod renderer;

pub use built_in::BuiltInChart;
pub use claims::{Claim, check_claims};
pub use engine::{Engine, embedded};
pub use printer::{Printer, check_ownership};
pub use renderer::ProfileRenderer;
