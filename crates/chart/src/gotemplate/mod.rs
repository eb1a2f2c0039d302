//! Go's template language as Helm configures it: values, parser, executor and `fmt`.
//!
//! A [`ParsedFile`] is parsed once and may be shared between threads. A [`Render`] and its values belong to one thread.

pub mod budget;
mod collections;
mod evaluate;
mod execute;
pub mod format;
#[cfg(fuzzing)]
pub mod fuzz;
mod host;
mod lexer;
pub mod literal;
mod parser;
mod pipeline;
mod render;
mod set;
pub mod string;
#[cfg(test)]
mod tests;
mod tree;
pub mod types;
pub mod unicode;
mod value;

pub use collections::{List, Map};
pub use host::{CallSite, Chance, Host};
pub use render::{Render, Stretch};
pub use set::{ParsedFile, Templates};
pub use string::{Later, Str};
pub use types::{Element, Method, Param, Type};
pub use value::{Fault, Field, Numbers, Outcome, Struct, Value};
