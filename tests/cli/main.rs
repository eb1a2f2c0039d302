//! The program, run as users run it. These need nothing but Rust and a shell.

mod bad_input;
mod boot;
mod canaries;
mod causes;
mod charts;
mod eks_anywhere;
mod encrypted;
mod field_reports;
mod files;
mod gates;
mod generate;
mod groups;
mod import;
mod labels;
mod manual;
mod parity;
mod plan;
mod post_render;
mod programs;
mod providers;
mod recorded;
mod resources;
mod serve;
mod split;
mod state;
mod status;
mod stock_chart;
#[path = "../support/mod.rs"]
mod support;
mod template;
mod verdicts;

/// The arguments for the example cluster, with and without extensions.
const CLUSTER: &str = "-f examples/cluster.yaml";
const EXTENDED: &str = "-f examples/cluster.yaml --set poolctl.extensions=true";

/// Compares `text` with the file `name` in `snapshots/`.
fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}
