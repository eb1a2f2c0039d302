//! poolctl as a post-renderer and as a plugin, under both Helms.

use crate::support::{find, of_kind};
use crate::{CLUSTER, identities, use_helm};

fn post_renders(variable: &str) {
    let (dir, _server) = crate::cluster();
    let flag = use_helm(&dir, variable);
    let helm = |verb: &str, arguments: &str| {
        let arguments: String =
            arguments.split(' ').map(|argument| format!(" --post-renderer-args={argument}")).collect();
        dir.sh(&format!("POOLCTL_LOG=log helm {verb} kubernetes-demo testdata/chart -n tenant-demo --set-file manifest=chart.yaml {flag}{arguments}"))
    };
    let chart = |more: &str| dir.run(&format!("template {CLUSTER} {more} > chart.yaml")).ok();

    // The chart has a stale `db` and no `gpu`.
    chart("--set nodeGroups.db.diskSize=1Gi,nodeGroups.gpu=null");
    let (rendered, ours) = (helm("template", CLUSTER).objects(), dir.run(&format!("template {CLUSTER}")).objects());
    for kind in ["KubevirtMachineTemplate", "MachineDeployment", "Job"] {
        assert_eq!(of_kind(&rendered, kind).len(), 3);
        assert!(of_kind(&ours, kind).iter().all(|object| of_kind(&rendered, kind).contains(object)), "{kind}");
    }
    assert_eq!(
        (&find(&rendered, "ConfigMap", "own")["data"]["answer"], of_kind(&rendered, "ConfigMap").len()),
        (&"yes".into(), 2)
    );
    helm("install", CLUSTER).ok();
    dir.run(&format!("plan {CLUSTER} --live --deny create,update,roll,delete,blocked")).ok();
    helm("upgrade", &format!("{CLUSTER} --set=nodeGroups.gpu.maxReplicas=7")).ok();
    dir.sh("kubectl get md kubernetes-demo-gpu -o jsonpath={.spec.strategy} && kubectl get configmap kubernetes-demo-hook -o jsonpath={.data}").says(&["\"maxSurge\":7", "\"revision\":\"2\""]);
    helm("upgrade", CLUSTER).ok();
    dir.sh(&format!("helm get manifest kubernetes-demo | poolctl parity {CLUSTER} --as-data --against -")).ok();

    let before = identities(&dir);
    chart("--set nodeGroups.gpu.resources.memory=32768Mi");
    helm("upgrade", "--live --deny=roll,delete").exits(1);
    assert!(dir.read("log").contains("denied: kubernetes-demo-gpu: roll"));
    helm("upgrade", "--live --deny=roll,delete --keep-names").ok();
    helm("upgrade", &format!("{CLUSTER} --set=nodeGroups.gpu.diskSize=102400Mi --live --deny=roll --keep-names")).ok();
    chart("--set nodeGroups.gpu=null");
    helm("upgrade", "--live --deny=roll,delete").exits(1);
    dir.sh("kubectl config view --raw > other && kubectl --kubeconfig other config set-cluster unused --server https://127.0.0.1:1 && kubectl --kubeconfig other config set-context test --cluster unused").ok();
    helm("upgrade --kube-context test", "--live --deny=roll --kubeconfig=other").exits(1);
    assert!(dir.read("log").contains("another cluster"));
    assert_eq!(identities(&dir), before);

    dir.sh(&format!("helm poolctl template {CLUSTER} -n tenant-other")).ok().says(&["namespace: tenant-other"]);
    dir.sh(&format!("helm --kube-context test poolctl plan {CLUSTER} --live --deny create,roll")).ok();
}

#[test]
fn under_helm_3() {
    post_renders("HELM3");
}

#[test]
fn under_helm_4() {
    post_renders("HELM4");
}

#[test]
fn written_plugins_install_with_helms_own_command() {
    let dir = crate::support::Dir::new();
    dir.program("helm", &format!("exec {} \"$@\"", crate::support::required("HELM4").display()));
    let install = "poolctl helm-plugins --output-dir out && helm plugin install out/poolctl && helm plugin install out/poolctl-post-render";
    dir.sh(&format!("{install} && helm poolctl --version")).ok().says(&["poolctl 0."]);
    dir.sh("helm template a testdata/chart --post-renderer poolctl-post-render --post-renderer-args=--wrong").exits(1);
    assert!(dir.read("out/poolctl-post-render/last-run.log").contains("--wrong"));
}

#[test]
fn a_chart_that_reads_how_it_is_released_is_planned_as_its_upgrades_turn_out() {
    let (dir, _server) = crate::cluster();
    for (release, helm, expression, wanted) in [
        ("a", "HELM3", "$.Release.IsInstall", ["roll", "none"]),
        ("b", "HELM4", "$.Release.IsInstall", ["roll", "none"]),
        ("c", "HELM3", "$.Release.Revision", ["roll", "roll"]),
        ("d", "HELM4", "$.Release.Revision", ["roll", "roll"]),
        ("e", "HELM4", "gt $.Release.Revision 2", ["none", "roll"]),
    ] {
        use_helm(&dir, helm);
        dir.sh(&format!("cp -r examples/chart {release}")).ok();
        let zone = format!("      failureDomain: zone-{{{{ {expression} }}}}\n      bootstrap:");
        dir.edit(&format!("{release}/templates/pools.yaml"), "      bootstrap:", &zone);
        let machine = || dir.sh(&format!("kubectl get md {release}-web -o jsonpath={{.spec.template}}")).ok().out;
        dir.sh(&format!("helm install {release} ./{release}")).ok();
        for action in wanted {
            let planned =
                dir.run(&format!("plan {release} ./{release} -n tenant-demo --live -o json")).ok().pool("web");
            let before = machine();
            dir.sh(&format!("helm upgrade {release} ./{release}")).ok();
            assert_eq!(
                (&planned["action"], machine() != before),
                (&action.into(), action == "roll"),
                "{helm} {expression}"
            );
        }
    }
}
