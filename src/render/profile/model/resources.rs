//! A container's limits, and the requests that the platform's ratios make of them.

use std::collections::BTreeMap;

use poolctl_base::text;
use poolctl_base::yaml::{Node, go};
use poolctl_planner::k8s::quantity::{self, GI};

use super::input::cluster::Limit;
use super::input::scalars::{self, Quantity};
use super::input::{Table, entries};
use super::reader::{At, Place, Reader};

/// Each resource's limit over its request.
#[derive(Clone, Copy, Debug)]
pub struct Ratios {
    pub cpu: f64,
    pub memory: f64,
    pub storage: f64,
}

/// A preset's series.
struct Series {
    name: &'static str,
    gibibytes_a_cpu: f64,
}

/// A preset's size.
struct Size {
    name: &'static str,
    cpu: &'static str,
}

/// What a size meant before presets had a series.
struct OldPreset {
    name: &'static str,
    cpu: &'static str,
    memory: &'static str,
}

const SERIES: [Series; 5] = [
    Series { name: "t1", gibibytes_a_cpu: 0.5 },
    Series { name: "c1", gibibytes_a_cpu: 1.0 },
    Series { name: "s1", gibibytes_a_cpu: 2.0 },
    Series { name: "u1", gibibytes_a_cpu: 4.0 },
    Series { name: "m1", gibibytes_a_cpu: 8.0 },
];

const SIZES: [Size; 8] = [
    Size { name: "nano", cpu: "250m" },
    Size { name: "micro", cpu: "500m" },
    Size { name: "small", cpu: "1" },
    Size { name: "medium", cpu: "2" },
    Size { name: "large", cpu: "4" },
    Size { name: "xlarge", cpu: "8" },
    Size { name: "2xlarge", cpu: "16" },
    Size { name: "4xlarge", cpu: "32" },
];

const OLD_PRESETS: [OldPreset; 7] = [
    OldPreset { name: "nano", cpu: "250m", memory: "128Mi" },
    OldPreset { name: "micro", cpu: "500m", memory: "256Mi" },
    OldPreset { name: "small", cpu: "1", memory: "512Mi" },
    OldPreset { name: "medium", cpu: "1", memory: "1Gi" },
    OldPreset { name: "large", cpu: "2", memory: "2Gi" },
    OldPreset { name: "xlarge", cpu: "4", memory: "4Gi" },
    OldPreset { name: "2xlarge", cpu: "8", memory: "8Gi" },
];

/// `limits` and `requests` for a container with these limits and the usual ephemeral storage.
pub fn requirements<'a>(limits: impl IntoIterator<Item = (&'a str, Limit)>, ratios: Ratios) -> Node {
    let all: BTreeMap<_, _> = [("ephemeral-storage", limit("2Gi"))].into_iter().chain(limits).collect();
    let mut result = Node::map();
    for (name, Limit { quantity, typed }) in all {
        let whole = |ratio| (quantity::div(quantity.number, ratio) as i64).to_string();
        let request = match name {
            "cpu" => Some(go::float(quantity::div(quantity.number, ratios.cpu))),
            "memory" => Some(whole(ratios.memory)),
            "ephemeral-storage" => Some(whole(ratios.storage)),
            _ => None,
        };
        let (limit, request) = match request {
            Some(request) => (quantity.text.into(), request.into()),
            None => (typed.clone(), typed),
        };
        *result.entry("limits").entry(name) = limit;
        *result.entry("requests").entry(name) = request;
    }
    result
}

/// The requirements of a control plane container: its preset, with its own limits on top.
pub fn component(
    preset: &Option<At<String>>,
    own: &Option<At<Table<Limit>>>,
    place: &Place,
    ratios: Ratios,
    reader: &mut Reader<'_>,
) -> Option<Node> {
    let name = reader.require(preset, place, "resourcesPreset")?;
    let Some(preset) = preset_limits(name) else {
        let rule = format!(
            "write SERIES.SIZE, with a series of {} and a size of {}",
            text::join(SERIES.map(|series| series.name), ", "),
            text::join(SIZES.map(|size| size.name), ", "),
        );
        return scalars::refuse(reader, &name.place, name, "a preset", &rule);
    };
    let own = entries(own).map(|(name, limit)| (name.as_str(), limit.value.clone()));
    Some(requirements(preset.into_iter().chain(own), ratios))
}

fn preset_limits(name: &str) -> Option<[(&'static str, Limit); 2]> {
    let Some((series, size)) = name.split_once('.') else {
        let old = OLD_PRESETS.iter().find(|old| old.name == name)?;
        return Some([("cpu", limit(old.cpu)), ("memory", limit(old.memory))]);
    };
    let series = SERIES.iter().find(|known| known.name == series)?;
    let cpu = limit(SIZES.iter().find(|known| known.name == size)?.cpu);
    let memory = limit(&quantity::bytes_text(cpu.quantity.number * series.gibibytes_a_cpu * GI));
    Some([("cpu", cpu), ("memory", memory)])
}

fn limit(text: &str) -> Limit {
    let quantity = Quantity::parse(text).expect("built-in sizes are quantities");
    Limit { quantity, typed: text.into() }
}
