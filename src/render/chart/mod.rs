//! A release that is rendered by its own chart.

mod release;
mod renderer;

pub use release::ChartRelease;
pub use renderer::{ChartRenderer, rendered};
