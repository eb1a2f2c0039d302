//! YAML as Helm reads and writes it.

pub mod diff;
mod emit;
pub mod events;
mod first;
pub mod go;
pub mod json;
mod load;
mod node;
mod overlay;
mod path;
pub mod quick;
mod scalar;
mod scalar_style;

pub use emit::{inline, is_plain, to_file, to_pretty_yaml, to_yaml};
pub use first::{Brackets, Unreadable, load_first};
pub use load::{Document, key_text, load, load_one, load_text};
pub use node::{Map, Node, Origin, Value};
pub use overlay::overlay;
pub use path::{FieldPath, Segment};
pub use scalar::{resolve, resolve_tagged};
