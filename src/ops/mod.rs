//! One operation for each capability: a request in, a result out.

pub mod adopt;
pub mod approvals;
pub mod charts;
pub mod edit;
pub mod gate;
pub mod generate;
pub mod groups;
pub mod guard;
pub mod import;
pub mod init;
pub mod input;
pub mod nodes;
pub mod overview;
pub mod parity;
mod patched;
pub mod plan;
pub mod plugins;
pub mod post_render;
pub mod profiles;
pub mod redacted;
pub mod render;
pub mod split;
pub mod state;
pub mod status;
pub mod template;
pub mod values;
