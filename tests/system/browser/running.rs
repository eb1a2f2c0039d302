//! The page on repositories, on what real controllers left, and on clusters that do not answer.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;

use serde_json::{Value, json};

use super::driver::Browser;
use crate::support::page::Page;
use crate::support::{Dir, objects, required};

#[test]
fn a_broken_overlay_spoils_only_its_cluster_until_it_is_mended() {
    let dir = Dir::new();
    dir.sh("git init -q").ok();
    let (page, overlay) = (Page::start(&dir, "-k examples/flux/management"), "examples/flux/overlays/prod/larger.yaml");
    let browser = Browser::start(&dir);
    browser.open(&format!("{}clusters/tenant-prod.kubernetes-shop", page.address));
    dir.edit(overlay, "nodeGroups:", "nodeGroups: [");
    browser.shows("A file has an error");
    browser.shows("u1.xlarge");
    assert!(!page.get("clusters/tenant-staging.kubernetes-shop").is(200, &["web"]).text.contains("has an error"));
    dir.edit(overlay, "nodeGroups: [", "nodeGroups:");
    dir.edit(overlay, "u1.xlarge", "u1.2xlarge");
    browser.shows("u1.2xlarge");
    assert!(!browser.text().contains("A file has an error"));
}

#[test]
fn control_planes_and_topologies_are_shown_as_controllers_left_them() {
    let (dir, records) = (Dir::new(), required("POOLCTL_REFERENCE").join("observed/v1.13.4.jsonl.gz"));
    let lines = BufReader::new(flate2::read::MultiGzDecoder::new(std::fs::File::open(records).unwrap())).lines();
    let records: Vec<Value> = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    let browser = Browser::start(&dir);
    dir.write("lab/kustomization.yaml", "resources: [lab.yaml]\n");
    for (name, is_pending) in [("nothing", false), ("topology-nothing", false), ("topology-patch-version", true)] {
        let record = records.iter().find(|record| record["name"] == name).unwrap();
        dir.write("lab/lab.yaml", record["new"].as_str().unwrap());
        dir.write("state.json", json!({"kind": "List", "items": record["stateBefore"]}).to_string());
        let page = Page::start(&dir, "-k lab --state state.json");
        let workers =
            record["machines"].as_object().unwrap().iter().filter(|(name, _)| !name.ends_with("control-plane"));
        let workers: u64 = workers.map(|(_, machines)| machines["before"].as_u64().unwrap()).sum();
        browser.open(&page.address);
        browser.shows(&format!("{workers} of {workers} ready"));
        assert_eq!(browser.text().contains("not applied"), is_pending, "{name}: {}", browser.text());
        browser.follow("lab");
        browser.shows("control plane");
        assert_eq!(browser.text().contains("Machines are replaced."), is_pending, "{name}: {}", browser.text());
        if is_pending {
            browser.inspect("topology");
        }
    }
}

/// The context `far`, whose server takes connections and never answers.
fn add_silent_context(dir: &Dir) -> TcpListener {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    dir.sh(&format!(
        "kubectl config set-cluster far --server http://{address} && kubectl config set-context far --cluster far"
    ))
    .ok();
    silent
}

#[test]
fn a_cluster_that_hangs_is_named_and_holds_up_no_other() {
    let (dir, _server) = crate::cluster();
    let _silent = add_silent_context(&dir);
    dir.sh("kubectl config view --context far --minify > workload && kubectl create namespace tenant-prod").ok();
    dir.edit("examples/fleet/poolctl.yaml", "prod.yaml]", "prod.yaml]\n    context: test");
    dir.edit("examples/fleet/poolctl.yaml", "*.yaml", "*.yaml\n    context: far");
    dir.edit("examples/fleet/prod.yaml", "poolctl:", "poolctl:\n  extensions: true");
    let page =
        Page::start(&dir, "-c examples/fleet/poolctl.yaml --live --workload-kubeconfig kubernetes-prod=workload");
    let browser = Browser::start(&dir);
    browser.open(&page.address);
    browser.shows("The context far cannot be reached.");
    browser.shows("Partly connected");

    let deployment = objects(&dir.read("examples/fleet/state.yaml")).remove(0);
    dir.write("deployment.json", deployment.to_string());
    dir.sh("kubectl create -f deployment.json").ok();
    browser.shows("0 of 6 ready");
    browser.inspect("silent");
    browser.follow("kubernetes-prod");
    assert!(!browser.text().contains("cannot be reached"));

    // The driver takes no command while a page loads, so the page itself keeps what it said meanwhile.
    let script = "document.querySelector('[data-waits]').click(); sessionStorage.said = document.body.innerText";
    browser.script(script);
    browser.shows("kubectl has not answered");
    assert!(browser.script("return sessionStorage.said").as_str().unwrap().contains("Reading the Nodes"));
}

#[test]
fn what_runs_is_shown_as_it_is_whatever_the_files_say() {
    let (dir, prod, state) = (Dir::new(), "examples/fleet/prod.yaml", "examples/fleet/state.yaml");
    let mut running = objects(&dir.read(state));
    let in_staging = |kind: &str| {
        let is_it = |one: &&Value| one["kind"] == kind && one["metadata"]["namespace"] == "tenant-staging";
        running.iter().filter(is_it).cloned().collect::<Vec<_>>()
    };
    let mut paused = in_staging("MachineDeployment").remove(0);
    (paused["metadata"]["name"], paused["spec"]["paused"]) = (json!("kubernetes-staging-held"), json!(true));
    let failed = in_staging("Machine").into_iter().find(|one| one.to_string().contains("Insufficient memory")).unwrap();
    running.push(paused);
    for number in 0..5 {
        running.push(failed.clone());
        running.last_mut().unwrap()["metadata"]["name"] = json!(format!("extra-{number}"));
    }
    dir.write(state, json!({"kind": "List", "items": running}).to_string());
    let page = Page::start(&dir, &format!("-c examples/fleet/poolctl.yaml --state {state}"));
    let browser = Browser::start(&dir);
    browser.open(&format!("{}?health=failed", page.address));
    browser.shows("paused");
    browser.follow("kubernetes-staging");
    browser.inspect("many-faults");
    browser.follow("and 3 more");
    assert!((0..5).all(|number| browser.text().contains(&format!("extra-{number}"))), "{}", browser.text());

    dir.edit(prod, "u1.xlarge", "u1.8xlarge");
    browser.open(&format!("{}?q=not+applied", page.address));
    browser.follow("kubernetes-prod");
    browser.shows("Machines are replaced.");
    browser.shows("20 ready");
    dir.edit(prod, "u1.8xlarge", "u1.xlarge");
    browser.open(&format!(
        "{}clusters/tenant-prod.kubernetes-prod/groups/md0/edit?step=review&kubelet.kubeReservedCpu=300m",
        page.address
    ));
    browser.shows("“Node updates”");
    browser.inspect("blocked");
    browser.open(&format!("{}clusters/tenant-prod.kubernetes-prod", page.address));
    dir.write(prod, "");
    browser.shows("prod.yaml is empty");
}

#[test]
fn a_cluster_file_of_eks_anywhere_is_shown_without_state() {
    let dir = Dir::new();
    let page = Page::start(&dir, "-f examples/eks-anywhere.yaml");
    let listed = dir.run("groups list -f examples/eks-anywhere.yaml -o json").json();
    let browser = Browser::start(&dir);
    browser.open(&page.address);
    browser.click("a[href*='/clusters/']");
    listed["groups"].as_array().unwrap().iter().for_each(|group| browser.shows(group["name"].as_str().unwrap()));
    browser.inspect("eks-anywhere");
}

#[test]
fn the_live_cluster_answers_a_charts_lookup() {
    let (dir, _server) = crate::cluster();
    dir.sh("kubectl create configmap sizes -n default --from-literal web=7").ok();
    let size = r#"(lookup "v1" "ConfigMap" "default" "sizes").data.web"#;
    dir.edit("examples/chart/templates/pools.yaml", "$settings.replicas", size);
    dir.write("poolctl.yaml", "version: 1\nreleases: [{release: lab, namespace: default, chart: examples/chart}]");
    let page = Page::start(&dir, "--live");
    let browser = Browser::start(&dir);
    browser.open(&format!("{}clusters/default.lab", page.address));
    browser.shows("7 nodes");
}

#[test]
fn a_release_gets_its_values_from_its_cluster_and_none_waits_for_one_that_hangs() {
    let (dir, _server) = crate::cluster();
    let _silent = add_silent_context(&dir);
    dir.write("sizes.yaml", "nodeGroups: {web: {minReplicas: 2, maxReplicas: 17}}");
    dir.sh("kubectl create configmap sizes -n default --from-file values.yaml=sizes.yaml").ok();
    for context in ["test", "far"] {
        let spec = json!({
            "chart": {"spec": {"chart": "kubernetes", "version": "1.6.2"}},
            "valuesFrom": [{"kind": "ConfigMap", "name": "sizes"}],
            "values": {"nodeGroups": {"web": {"resources": {"cpu": 2, "memory": "4Gi"}}}},
        });
        let metadata = json!({"name": format!("kubernetes-{context}"), "namespace": "default"});
        let release = json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": metadata, "spec": spec});
        dir.write(&format!("{context}.yaml"), release.to_string());
    }
    let releases = "[{values: [test.yaml], context: test}, {values: [far.yaml], context: far}]";
    dir.write("poolctl.yaml", format!("version: 1\nreleases: {releases}"));
    let page = Page::start(&dir, "--live");
    let browser = Browser::start(&dir);
    browser.open(&page.address);
    browser.shows("The context far cannot be reached.");
    browser.follow("kubernetes-test");
    browser.shows("2–17 nodes");
    dir.sh("kubectl get configmap sizes -n default -o yaml | sed 's/: 17/: 18/' | kubectl replace -f -").ok();
    browser.shows("2–18 nodes");
}
