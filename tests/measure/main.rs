//! Measurements that need Cozystack's charts or a quiet machine. `docs/performance.md` and
//! `docs/testing.md` say how to run them.

mod charts;
mod differential;
mod draw;
mod engine;
mod fleet;
mod folders;
mod page;
mod plans;
mod record;
mod scale;
mod speed;
#[path = "../support/mod.rs"]
mod support;
mod timing;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: cargo bench --bench measure -- speed CHARTS
       cargo bench --bench measure -- charts CHARTS KUBE_PROMETHEUS_STACK
       cargo bench --bench measure -- scale
       cargo bench --bench measure -- page
       cargo bench --bench measure -- fleet
       cargo bench --bench measure -- folders
       cargo bench --bench measure -- plans [EARLIER_POOLCTL]
       cargo bench --bench measure -- differential PROFILE CHARTS FIRST_SEED COUNT
       cargo bench --bench measure -- record PROFILE CHARTS
CHARTS is packages/apps of a checkout of Cozystack.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let passed = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["speed", charts] => speed::run(Path::new(charts)),
        ["plans"] => plans::run(None),
        ["plans", earlier] => plans::run(Some(Path::new(earlier))),
        ["charts", charts, stack] => engine::run(Path::new(charts), Path::new(stack)),
        ["record", profile, charts] => record::run(profile, Path::new(charts)),
        ["page"] => page::run(),
        ["scale"] => scale::run(),
        ["fleet"] => fleet::run(),
        ["folders"] => folders::run(),
        ["differential", profile, charts, first, count] => {
            let first: u64 = first.parse().expect(USAGE);
            differential::run(profile, Path::new(charts), first..first + count.parse::<u64>().expect(USAGE))
        }
        [] => {
            eprintln!("{USAGE}");
            true
        }
        _ => panic!("{USAGE}"),
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
