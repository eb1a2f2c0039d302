//! Each command on a large real input, and on ten times that.

use crate::charts;
use crate::support::{Dir, POOLCTL};
use crate::timing::measure;

const VALUES: &str = "-f new.yaml";

/// Growth past this, for ten times the input, is not linear.
const MOST_GROWTH: f64 = 15.0;

pub fn run() -> bool {
    let commands = [
        ("template", format!("template {VALUES}")),
        ("template --state --keep-names", format!("template {VALUES} --state old.out --keep-names")),
        ("values --all", format!("values --all {VALUES}")),
        ("parity", format!("parity {VALUES}")),
        ("parity --against", format!("parity {VALUES} --against stdin")),
        ("plan --from-values", format!("plan {VALUES} --from-values old.yaml")),
        ("plan --from --to", "plan --from old.out --to stdin".to_owned()),
        ("post-render --deny", format!("post-render {VALUES} --deny delete --state old.out")),
        ("split", format!("split {VALUES} --output-dir pools")),
        ("adopt --state", format!("adopt {VALUES} --state stdin")),
        ("groups list", format!("groups list {VALUES}")),
        ("groups set", format!("groups set pool1 --max 99 --dry-run {VALUES}")),
        ("generate --check", "generate --check -c fleet/poolctl.yaml".to_owned()),
    ];
    let dirs = [100, 1000].map(|size| {
        let dir = Dir::new();
        let values = "poolctl: {release: kubernetes-demo, namespace: tenant-demo}\n".to_owned() + &charts::cluster(size);
        dir.write("old.yaml", values.replace("[worker]", "[other]"));
        dir.write("new.yaml", values);
        charts::fleet(&dir, "fleet", size);
        dir.sh("poolctl template -f new.yaml > stdin && poolctl template -f old.yaml > old.out && poolctl generate -c fleet/poolctl.yaml").ok();
        dir
    });
    println!("| command | 100 | 1,000 | growth in time |\n|---|---|---|---|");
    let mut linear = true;
    for (name, arguments) in commands {
        let [[small], [large]] = dirs.each_ref().map(|dir| measure(dir, [&format!("{POOLCTL} {arguments}")], 5));
        let growth = large.milliseconds / small.milliseconds;
        let show = |cost: crate::timing::Cost| format!("{:.0} ms, {:.0} MiB", cost.milliseconds, cost.mebibytes);
        println!("| `{name}` | {} | {} | {growth:.1} |", show(small), show(large));
        linear &= growth < MOST_GROWTH && large.mebibytes / small.mebibytes < MOST_GROWTH;
    }
    linear
}
