//! Cozystack's charts, cut down to the objects that poolctl renders so that both do the same work.

use std::path::Path;

use crate::support::{Dir, copy_tree};

const KEPT: [&str; 4] = ["cluster.yaml", "nodegroup.yaml", "talos-reconcile-job.yaml", ".tpl"];

/// Copies the charts under `apps` to `charts/` in `dir`.
pub fn prepare(dir: &Dir, apps: &Path) {
    for chart in ["kubernetes", "kubernetes-nodes"].into_iter().filter(|chart| apps.join(chart).is_dir()) {
        let copy = dir.path("charts").join(chart);
        copy_tree(&apps.join(chart), &copy);
        prune(&copy.join("templates"), &|name| {
            KEPT.iter().any(|kept| name.ends_with(kept))
                || (chart == "kubernetes-nodes" && name.starts_with("dashboard"))
        });
    }
    assert!(dir.path("charts/kubernetes").is_dir(), "{} has no chart `kubernetes`", apps.display());
}

/// Takes out the files that no template reads. The charts copy all their files for each group, so
/// this makes Helm several times faster than it is for users, with the same output.
pub fn lighten(dir: &Dir) {
    for chart in std::fs::read_dir(dir.path("charts")).unwrap().map(|entry| entry.unwrap().path()) {
        prune(&chart.join("images"), &|name| name.ends_with(".tag"));
        for unused in ["tests", "logos", "hack", "README.md"].map(|name| chart.join(name)) {
            let _ = (std::fs::remove_dir_all(&unused), std::fs::remove_file(&unused));
        }
    }
}

fn prune(folder: &Path, keeps: &dyn Fn(&str) -> bool) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            prune(&entry.path(), keeps);
        } else if !keeps(&entry.file_name().to_string_lossy()) {
            std::fs::remove_file(entry.path()).unwrap();
        }
    }
}

/// A cluster's values with `groups` groups, each sized by resources so that Helm needs no cluster.
pub fn cluster(groups: usize) -> String {
    let group = |index: usize| {
        format!(
            "  pool{index}:\n    minReplicas: 0\n    maxReplicas: {}\n    instanceType: \"\"\n    diskSize: {}Gi\n    \
             roles: [worker]\n    resources: {{cpu: {}, memory: {}Gi}}\n",
            3 + index % 7,
            20 + index % 50,
            2 + index % 8,
            4 + index % 16,
        )
    };
    "_cluster: {cluster-domain: cozy.local}\n_namespace: {etcd: tenant-root, ingress: tenant-root, host: example.org}\nnodeGroups:\n".to_owned()
        + &(0..groups).map(group).collect::<String>()
}

/// A `poolctl.yaml` in `folder` with `clusters` clusters of three groups.
pub fn fleet(dir: &Dir, folder: &str, clusters: usize) {
    dir.write(&format!("{folder}/poolctl.yaml"), "version: 1\nreleases:\n- each: clusters/*.yaml\n");
    for index in 0..clusters {
        let own = format!("poolctl: {{release: kubernetes-c{index}, namespace: tenant-t{}}}\n", index % 50);
        dir.write(&format!("{folder}/clusters/c{index}.yaml"), own + &cluster(3));
    }
}
