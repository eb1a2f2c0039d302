//! The chart engine beside `helm template`, on the same unchanged charts.

use std::path::Path;

use crate::charts;
use crate::support::{Dir, POOLCTL, required};
use crate::timing::measure;

/// `apps` is Cozystack's `packages/apps`, and `stack` is kube-prometheus-stack.
pub fn run(apps: &Path, stack: &Path) -> bool {
    let dir = Dir::new();
    dir.write("3.yaml", charts::cluster(3));
    dir.write("100.yaml", charts::cluster(100));
    let absolute = |path: &Path| path.canonicalize().unwrap().display().to_string();
    let cozystack = |values| format!("{} -f {values}", absolute(&apps.join("kubernetes")));
    let cases = [
        ("`examples/chart`", "examples/chart".to_owned(), 41, 10.0),
        ("kube-prometheus-stack", absolute(stack), 41, 8.0),
        ("Cozystack's cluster, 3 groups", cozystack("3.yaml"), 11, 10.0),
        ("Cozystack's cluster, 100 groups", cozystack("100.yaml"), 1, 100.0),
    ];
    println!("| chart | Helm | poolctl | times faster | share of the memory |\n|---|---|---|---|---|");
    let mut passed = true;
    for (name, arguments, runs, wanted) in cases {
        let line = |program: &str| format!("{program} template kubernetes-demo {arguments} -n tenant-demo");
        let [helm, ours] = measure(&dir, [&line(&absolute(&required("HELM4"))), &line(POOLCTL)], runs);
        let (speed, memory) = (helm.milliseconds / ours.milliseconds, ours.mebibytes / helm.mebibytes);
        let is_met = speed >= wanted && memory <= 0.5;
        let [helm, ours] = [helm, ours].map(|cost| format!("{:.1} ms, {:.1} MiB", cost.milliseconds, cost.mebibytes));
        println!("| {name} | {helm} | {ours} | {speed:.1} | {memory:.2}{} |", if is_met { "" } else { ": MISSED" });
        passed &= is_met;
    }
    passed
}
