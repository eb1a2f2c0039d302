//! Kubernetes objects from any stream, and what is known of a running cluster.

pub(crate) mod conditions;
pub mod instance_types;
pub mod keys;
mod kinds;
pub mod names;
mod object;
mod objects;
pub mod quantity;
mod reference;
mod rendered;
pub mod sealed;
pub mod state;
mod stream;
mod time;

pub use kinds::*;
pub use object::Object;
pub use objects::Objects;
pub use poolctl_base::key::{GroupKind, ObjectKey, api_group};
pub use reference::{Reference, is_template_reference};
pub use rendered::{Rendered, parse_all, parse_beside, print};
pub use stream::{GENERATED, documents, is_blank, objects, sort_for_install, write};
pub use time::time;
