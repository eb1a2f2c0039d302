//! What the kubelet reserves on a node, and what that leaves for pods.

use poolctl_planner::k8s::quantity::{self, MI, add, div, mul};
use serde::Serialize;

use super::input::group::Kubelet;
use super::input::scalars::{self, Quantity, Setting};
use super::reader::{At, Place, Reader};

/// The memory and CPU that the kubelet keeps from pods.
#[derive(Clone, Debug, Serialize)]
pub struct Reservations {
    pub system_memory: String,
    pub kube_memory: String,
    pub system_cpu: String,
    pub kube_cpu: String,
    pub eviction_hard: String,
    pub eviction_soft: String,
    /// What is left for pods, when the node's size is known.
    #[serde(skip)]
    pub free_memory: Option<String>,
    #[serde(skip)]
    pub free_cpu: Option<String>,
}

/// One setting: in bytes, millicores or percent, by what it is.
struct Amount {
    text: String,
    number: f64,
    /// Where the user set it.
    place: Option<Place>,
}

impl Amount {
    fn is_percent(&self) -> bool {
        self.text.ends_with('%')
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Memory,
    Cpu,
    Threshold,
}

/// Works out the reservations of a node with `cpu` and `memory`, in the group at `group`.
pub fn reserve(
    given: &Kubelet,
    cpu: Option<&At<Quantity>>,
    memory: Option<&At<Quantity>>,
    group: &Place,
    reader: &mut Reader<'_>,
) -> Option<Reservations> {
    let millicores = cpu.map(|cpu| mul(cpu.number, 1000.0).trunc());
    let mebibytes = memory.map(|memory| div(memory.number, MI).trunc());
    let twentieth = |size: Option<f64>, least, most| mul(size.unwrap_or(0.0), 0.05).trunc().clamp(least, most);
    let usual_memory = format!("{}Mi", twentieth(mebibytes, 256.0, 1024.0));
    let usual_cpu = format!("{}m", twentieth(millicores, 50.0, 500.0));

    let mut setting = |given, usual: &str, unit| {
        let sized = if unit == Unit::Cpu { cpu.is_some() } else { memory.is_some() };
        amount(given, usual, unit, sized, reader)
    };
    let amounts = [
        setting(&given.system_reserved_memory, &usual_memory, Unit::Memory),
        setting(&given.kube_reserved_memory, &usual_memory, Unit::Memory),
        setting(&given.system_reserved_cpu, &usual_cpu, Unit::Cpu),
        setting(&given.kube_reserved_cpu, &usual_cpu, Unit::Cpu),
        setting(&given.eviction_hard_memory, "7%", Unit::Threshold),
        setting(&given.eviction_soft_memory, "10%", Unit::Threshold),
    ];
    let [Some(system_memory), Some(kube_memory), Some(system_cpu), Some(kube_cpu), Some(hard), Some(soft)] = amounts
    else {
        return None;
    };
    check_thresholds(&hard, &soft, group, reader);

    let free_memory = memory.and_then(|memory| {
        let evicted = if hard.is_percent() { mul(memory.number, div(hard.number, 100.0)) } else { hard.number };
        let reserved = add(add(system_memory.number, kube_memory.number), evicted);
        let parts = [
            ("systemReservedMemory", &system_memory),
            ("kubeReservedMemory", &kube_memory),
            ("evictionHardMemory", &hard),
        ];
        let free = leftover(memory.number, reserved, &parts, memory, "memory", reader)?;
        Some(format!("{}Mi", div(free, MI).floor()))
    });
    let free_cpu = cpu.zip(millicores).and_then(|(cpu, millicores)| {
        let reserved = add(system_cpu.number, kube_cpu.number);
        let parts = [("systemReservedCpu", &system_cpu), ("kubeReservedCpu", &kube_cpu)];
        Some(format!("{}m", leftover(millicores, reserved, &parts, cpu, "CPU", reader)?.ceil()))
    });
    Some(Reservations {
        system_memory: system_memory.text,
        kube_memory: kube_memory.text,
        system_cpu: system_cpu.text,
        kube_cpu: kube_cpu.text,
        eviction_hard: hard.text,
        eviction_soft: soft.text,
        free_memory,
        free_cpu,
    })
}

fn amount(
    given: &Option<At<Setting>>,
    usual: &str,
    unit: Unit,
    sized: bool,
    reader: &mut Reader<'_>,
) -> Option<Amount> {
    let Some(At { value: Setting(text), place }) = given.as_ref().filter(|given| !given.0.is_empty()) else {
        return Some(Amount { text: usual.to_owned(), number: parse(usual, unit)?, place: None });
    };
    let percent = unit == Unit::Threshold && text.ends_with('%');
    let Some(number) = parse(text, unit) else {
        let (what, rule) = match unit {
            Unit::Cpu => ("an amount of CPU", "write whole millicores such as 100m, or cores such as 0.5".to_owned()),
            _ if percent => ("a percentage", "write a number and %, as in 7.5%".to_owned()),
            _ => ("an amount of memory", scalars::quantity_rule(text)),
        };
        return scalars::refuse(reader, place, text, what, &rule);
    };
    if percent && (number <= 0.0 || number > 100.0) {
        let error = place.error(format!("{text} is out of range"));
        return reader.report(error.help("write a percentage above 0 and at most 100"));
    }
    if unit != Unit::Threshold && number <= 0.0 {
        let error = place.error(format!("a reservation of {text} is not above zero"));
        return reader.report(error.help("leave it out to get the usual one"));
    }
    if !sized {
        let key = if unit == Unit::Cpu { "resources.cpu" } else { "resources.memory" };
        let error = place.error("a kubelet setting needs a node of known size");
        return reader.report(error.help(format!("set {key} or instanceType")));
    }
    Some(Amount { text: text.clone(), number, place: Some(place.clone()) })
}

/// The chart takes fewer spellings here than Kubernetes does: no sign, bare dot or small unit.
fn parse(text: &str, unit: Unit) -> Option<f64> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_decimal = |part: &str| part.splitn(2, '.').all(is_digits);
    match (unit, text.strip_suffix(['m', '%'])) {
        (Unit::Cpu, Some(millicores)) if text.ends_with('m') && is_digits(millicores) => quantity::parse(millicores),
        (Unit::Cpu, None) if is_decimal(text) => Some(mul(quantity::parse(text)?, 1000.0).trunc()),
        (Unit::Threshold, Some(percent)) if text.ends_with('%') && is_decimal(percent) => quantity::parse(percent),
        (Unit::Memory | Unit::Threshold, None) if !text.ends_with(['n', 'u']) => {
            let digits = text.split(char::is_alphabetic).next()?;
            if is_decimal(digits) { quantity::parse(text) } else { None }
        }
        _ => None,
    }
}

fn check_thresholds(hard: &Amount, soft: &Amount, group: &Place, reader: &mut Reader<'_>) {
    let (rule, help) = if hard.is_percent() != soft.is_percent() {
        ("be of the same sort as", "make both percentages, or both quantities")
    } else if hard.number >= soft.number {
        ("be below", "lower the first or raise the second")
    } else {
        return;
    };
    let place = hard.place.as_ref().or(soft.place.as_ref()).unwrap_or(group);
    let message = format!("evictionHardMemory ({}) must {rule} evictionSoftMemory ({})", hard.text, soft.text);
    reader.note(place.error(message).help(help));
}

/// `size` less `reserved`, which must leave something.
fn leftover(
    size: f64,
    reserved: f64,
    parts: &[(&str, &Amount)],
    node: &At<Quantity>,
    resource: &str,
    reader: &mut Reader<'_>,
) -> Option<f64> {
    if reserved < size {
        return Some(add(size, -reserved));
    }
    let place = parts.iter().find_map(|(_, amount)| amount.place.as_ref()).unwrap_or(&node.place);
    let parts: Vec<String> = parts.iter().map(|(key, amount)| format!("{key} {}", amount.text)).collect();
    let message = format!("reservations ({}) take all of the node's {resource} ({})", parts.join(", "), node.text);
    reader.report(place.error(message).help("choose a larger node, or lower them under `kubelet`"))
}
