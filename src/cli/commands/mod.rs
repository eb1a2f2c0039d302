//! One file for each command: its arguments, whose doc comments are the help, and a function.

pub mod adopt;
pub mod approve;
pub mod generate;
pub mod groups;
pub mod guard;
pub mod import;
pub mod info;
pub mod init;
pub mod nodes;
pub mod parity;
pub mod plan;
pub mod plugins;
pub mod post_render;
pub mod serve;
pub mod split;
pub mod state;
pub mod status;
pub mod template;
pub mod values;
