//! Planning many Flux Kustomizations of which one changes, beside building each with kustomize.

use serde_json::json;

use crate::support::{Dir, POOLCTL};
use crate::timing::measure;

/// A plan may take this share of the time of building each folder once, in turn.
const MOST_BESIDE_KUSTOMIZE: f64 = 0.75;
const MOST_IF_CHANGED_ONLY: f64 = 0.15;
/// Ten times the folders may take this many times as long.
const MOST_GROWTH: f64 = 12.0;

pub fn run() -> bool {
    println!(
        "| Kustomizations | `kustomize build` of each | `plan --from-ref` | ratio | with `--changed-only` | ratio |\n|---|---|---|---|---|---|"
    );
    let [(small, ..), (large, ratio, narrow_ratio)] = [20, 200].map(|count| {
        let dir = repository(count);
        dir.edit("clusters/c7/kustomization.yaml", "v1.33.4", "v1.33.5");
        dir.run("plan -k top --from-ref HEAD --deny roll").exits(1).warns(&["c7/lab-web: roll"]);
        let line = format!("{POOLCTL} plan -k top --from-ref HEAD");
        let [each, plan, narrow] =
            measure(&dir, ["sh each.sh", &line, &format!("{line} --changed-only")], 3).map(|one| one.milliseconds);
        let (ratio, narrow_ratio) = (plan / each, narrow / each);
        println!("| {count} | {each:.0} ms | {plan:.0} ms | {ratio:.2} | {narrow:.0} ms | {narrow_ratio:.2} |");
        (plan, ratio, narrow_ratio)
    });
    println!("\nTen times the folders take {:.1} times as long.", large / small);
    ratio <= MOST_BESIDE_KUSTOMIZE && narrow_ratio <= MOST_IF_CHANGED_ONLY && large / small <= MOST_GROWTH
}

/// A base with two pools, and `count` overlays that each have a Kustomization.
fn repository(count: usize) -> Dir {
    let dir = Dir::new();
    dir.write("base/pools.yaml", dir.run("template lab examples/chart").ok().out);
    dir.write("base/kustomization.yaml", "resources: [pools.yaml]");
    for name in (0..count).map(|number| format!("c{number}")) {
        let patch = "- {op: replace, path: /spec/template/spec/version, value: v1.33.4}";
        let overlay = json!({"namespace": name, "resources": ["../../base"], "patches": [{"target": {"name": "lab-web"}, "patch": patch}]});
        dir.write(&format!("clusters/{name}/kustomization.yaml"), overlay.to_string());
        let resource = json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
            "metadata": {"name": name, "namespace": "flux-system"},
            "spec": {"path": format!("./clusters/{name}"), "prune": true, "sourceRef": {"kind": "GitRepository", "name": "fleet"}}});
        dir.write(&format!("top/{name}.yaml"), resource.to_string());
    }
    dir.write("each.sh", "for folder in clusters/*; do kustomize build $folder || exit; done");
    dir.sh("printf 'home\nbin\n' > .gitignore && git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm fleet").ok();
    dir
}
