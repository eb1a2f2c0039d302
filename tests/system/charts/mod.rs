//! Charts of our own making, rendered by poolctl and by each version of Helm.

mod documents;
mod families;
mod live;
mod loading;
mod versions;

use crate::support::{Dir, required};

/// Each version of Helm, with the variable that names its program.
const HELMS: [(&str, &str); 3] = [("3.19", "HELM3"), ("4.1", "HELM41"), ("4.2", "HELM4")];

/// A folder with a chart called `c` that has no template yet.
fn bare_chart() -> Dir {
    let mut dir = Dir::new();
    for (_, variable) in HELMS {
        dir.set(variable, required(variable));
    }
    dir.write("c/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n");
    dir
}

/// Checks that both print the same or that both refuse, and says whether they printed.
#[track_caller]
fn agree_under((version, variable): (&str, &str), dir: &Dir, arguments: &str, case: &str) -> bool {
    let line = format!("${variable} template {arguments}");
    let arguments = format!("{arguments} --helm-version {version}");
    let ours = dir.run(&format!("template {arguments}"));
    // Where charts share a map, Go's random order of keys gives Helm more than one output.
    let mut runs = std::iter::repeat_with(|| dir.sh(&line)).take(60);
    let helm = runs.find(|helm| helm.out == ours.out).unwrap_or_else(|| dir.sh(&line));
    let wanted = if helm.status == Some(0) { Some(0) } else { Some(2) };
    assert_eq!(ours.status, wanted, "{arguments}\n{case}\nHelm: {}\npoolctl: {}", helm.err, ours.err);
    let difference = similar::TextDiff::from_lines(&helm.out, &ours.out);
    assert!(ours.out == helm.out, "{arguments}\n{case}\n{}", difference.unified_diff().header("Helm", "poolctl"));
    helm.status == Some(0)
}

#[track_caller]
fn both_print(dir: &Dir, arguments: &str, case: &str) {
    for helm in HELMS {
        assert!(agree_under(helm, dir, arguments, case), "both refuse {arguments}\n{case}");
    }
}

#[track_caller]
fn both_refuse(dir: &Dir, arguments: &str, case: &str) {
    for helm in HELMS {
        assert!(!agree_under(helm, dir, arguments, case), "neither refuses {arguments}\n{case}");
    }
}
