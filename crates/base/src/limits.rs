//! The bounds on input. `docs/limits.md` states them; all are far above real use.

/// Bytes in a values file, a `--set-file` file, a template or `poolctl.yaml`.
pub const VALUES_BYTES: usize = 16 << 20;
/// Bytes in a manifest stream or a state file.
pub const MANIFEST_BYTES: usize = 256 << 20;
/// Scalars, lists and maps written in one YAML document of values.
pub const VALUES_NODES: usize = 1_000_000;
/// Scalars, lists and maps written in one manifest stream or state file.
pub const MANIFEST_NODES: usize = 10_000_000;
/// Levels of lists and maps inside each other.
pub const DEPTH: usize = 100;
/// Nodes that anchors and aliases may copy in one file; 64 bytes of text count as a node.
pub const ALIAS_NODES: usize = 1_000_000;
/// The largest list index in `--set`, as in Helm.
pub const SET_INDEX: usize = 65_536;
/// Dots and indexes in one `--set` key, as in Helm.
pub const SET_DEPTH: usize = 30;
/// List items that all `--set` indexes together may skip over.
pub const SET_PADDING: usize = 1_000_000;
/// Node groups in one release.
pub const GROUPS: usize = 10_000;
/// Steps that one render of a `--templates` override may take. 64 bytes of text count as a step, so
/// this allows 64 MiB.
pub const TEMPLATE_FUEL: u64 = 1 << 20;
/// Seconds that such a render may take. Its steps take a small part of that.
pub const TEMPLATE_SECONDS: u64 = 4;
/// Bytes in the headers of a request to the page, and in its body.
pub const REQUEST_BYTES: usize = 512 << 10;
/// Errors, and warnings, shown in one run; the rest are counted.
pub const MESSAGES: usize = 100;
/// Bytes in one file of a chart, as in Helm.
pub const CHART_FILE_BYTES: usize = 5 << 20;
/// Bytes in a chart with its subcharts, once every archive is unpacked. Helm has the same limit for one archive.
pub const CHART_BYTES: usize = 100 << 20;
/// Levels of subcharts inside each other.
pub const CHART_DEPTH: usize = 20;
/// Subcharts in one render, counting each alias.
pub const SUBCHARTS: usize = 1_000;
/// Levels of releases that the chart of another release renders.
pub const RELEASE_DEPTH: usize = 8;
