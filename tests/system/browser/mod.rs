//! The page, as someone with a browser uses it. After each save, the file is checked.

mod driver;
mod forms;
mod running;

use driver::Browser;
use serde_json::{Value, json};

use crate::support::page::Page;
use crate::support::server::Server;
use crate::support::{Dir, eventually, objects};

const VSPHERE: &str = "examples/vsphere.yaml";
const REVIEW: &str = "Review the change";
const SAVE: &str = "Save to the file";

fn groups(dir: &Dir, file: &str) -> Value {
    objects(&dir.read(file))[0]["nodeGroups"].take()
}

#[track_caller]
fn assert_mistake(browser: &Browser, typed: &str, words: &str) {
    let found = browser.mistakes();
    assert!(
        found.iter().any(|(value, message)| value == typed && message.contains(words)),
        "{found:?}\n{}",
        browser.text()
    );
}

#[test]
fn the_fleet_leads_to_a_roll_and_follows_the_files() {
    let dir = Dir::new();
    let page = Page::start(&dir, "--config examples/fleet/poolctl.yaml --state examples/fleet/state.yaml");
    let browser = Browser::start(&dir);
    browser.open(&page.address);
    browser.inspect("fleet");
    browser.fill("#search", "nowhere");
    browser.shows("No cluster matches");
    browser.fill("#search", "failed");
    browser.shows("kubernetes-staging");
    assert!(!browser.text().contains("kubernetes-prod"));
    browser.follow("kubernetes-staging");
    browser.shows("Insufficient memory");
    browser.inspect("failed");

    browser.follow("Fleet");
    browser.follow("kubernetes-prod");
    browser.shows("4 of 6 up to date");
    browser.inspect("cluster");
    browser.follow("md0");
    browser.inspect("group");

    let prod = "examples/fleet/prod.yaml";
    dir.edit(prod, "poolctl:", "poolctl:\n  extensions: true");
    browser.shows("Give a node labels and taints");
    dir.edit(prod, "  md0:", "  other:");
    browser.shows("Not found");
    dir.edit(prod, "  other:", "  md0:");
    browser.shows("Give a node labels and taints");
    browser.follow("kubernetes-prod");
    dir.edit(prod, "maxReplicas: 10", "maxReplicas: many");
    browser.shows("A file has an error");
    browser.inspect("broken");
    dir.edit(prod, "maxReplicas: many", "maxReplicas: 12");
    browser.shows("2–12 nodes");
    browser.shows("What applying the files would do");
    browser.inspect("pending");
    browser.script("getSelection().selectAllChildren(document.querySelector('h1'))");
    browser.shows("Paused while text is selected");
    browser.script("getSelection().empty()");
    assert!(!browser.text().contains("A file has an error"));

    browser.follow("Edit md0");
    browser.click("option[value='u1.2xlarge']");
    browser.fill("#diskSize", "big");
    browser.follow(REVIEW);
    assert_mistake(&browser, "big", "quantity");
    browser.fill("#diskSize", "80Gi");
    browser.follow(REVIEW);
    browser.shows("Machines are replaced.");
    browser.shows("+    diskSize: 80Gi");
    browser.follow(SAVE);
    assert_mistake(&browser, "", "Type the name");
    browser.inspect("review");
    assert_eq!(groups(&dir, prod)["md0"]["diskSize"], "50Gi");
    browser.fill("#confirm", "md0");
    browser.enter("#confirm");
    browser.shows("Saved.");
    let wanted = json!({"minReplicas": 2, "maxReplicas": 12, "instanceType": "u1.2xlarge", "diskSize": "80Gi"});
    assert_eq!(groups(&dir, prod)["md0"], wanted);

    drop(page);
    browser.shows("poolctl has stopped");
}

#[test]
fn a_group_is_added_edited_scaled_and_deleted_with_mistakes_on_the_way() {
    let dir = Dir::new();
    let (page, original) = (Page::start(&dir, &format!("-f {VSPHERE}")), dir.read(VSPHERE));
    let browser = Browser::start(&dir);
    browser.open(&page.address);
    browser.follow("prod");
    browser.inspect("values-only");

    browser.follow("Add a group");
    browser.fill("#name", "db");
    browser.fill("#max", "lots");
    browser.enter("#max");
    assert_mistake(&browser, "lots", "whole number");
    assert_mistake(&browser, "db", "exists already");
    browser.fill("#max", "20");
    browser.fill("#name", "batch");
    browser.fill("[name='labels.key']", "workload");
    browser.fill("[name='labels.value']", "batch");
    browser.click("#labels [data-add]");
    browser.fill("[name='labels.key']", "<i>spot</i>");
    browser.fill("[name='taints.key']", "bad key");
    browser.click("//option[.='NoExecute']");
    browser.follow(REVIEW);
    assert_mistake(&browser, "<i>spot</i>", "\"<i>spot</i>\" is not a valid label key");
    assert_mistake(&browser, "bad key", "not a valid");
    browser.inspect("form");
    browser.click("#labels li:nth-child(2) [data-remove]");
    browser.fill("#taints li:first-child [name='taints.key']", "batch");
    browser.follow(REVIEW);
    browser.follow("Back to the form");
    browser.follow(REVIEW);
    browser.shows("No machine is replaced or removed.");
    assert_eq!(dir.read(VSPHERE), original);
    browser.follow(SAVE);
    let wanted = json!({
        "machineConfig": "standard", "minReplicas": 0, "maxReplicas": 20,
        "labels": {"workload": "batch"}, "taints": [{"key": "batch", "effect": "NoExecute"}],
    });
    assert_eq!(groups(&dir, VSPHERE)["batch"], wanted);

    browser.follow("Edit batch");
    browser.follow(REVIEW);
    browser.shows("not changed anything");
    browser.click("#taints li:first-child [data-remove]");
    browser.fill("#roles", "worker, batch");
    browser.follow(REVIEW);
    browser.fill("#confirm", "batch");
    browser.follow(SAVE);
    let batch = &groups(&dir, VSPHERE)["batch"];
    assert_eq!((&batch["taints"], &batch["roles"]), (&Value::Null, &json!(["worker", "batch"])));

    browser.follow("Scale batch");
    browser.fill("#min", "30");
    browser.follow(REVIEW);
    assert_mistake(&browser, "30", "above “Maximum nodes”");
    browser.click("[value='fixed']");
    browser.fill("#replicas", "25");
    browser.inspect("scale");
    browser.follow(REVIEW);
    browser.follow(SAVE);
    assert_eq!(groups(&dir, VSPHERE)["batch"]["replicas"], 25);

    browser.follow("Delete general");
    browser.shows("cannot be deleted");
    browser.follow("Back");
    browser.follow("Delete batch");
    browser.inspect("delete");
    browser.fill("#confirm", "db");
    browser.follow("Delete the group");
    assert!(groups(&dir, VSPHERE)["batch"].is_object());
    browser.fill("#confirm", "batch");
    browser.follow("Delete the group");
    assert_eq!(dir.read(VSPHERE), original);
    browser.open(&format!("{}clusters/clusters.prod/groups/batch", page.address));
    browser.inspect("missing");
}

#[test]
fn two_tabs_lose_nothing_of_each_other() {
    let dir = Dir::new();
    let page = Page::start(&dir, &format!("-f {VSPHERE}"));
    let browser = Browser::start(&dir);
    let [first, second] = [("#max", "9"), ("#min", "3")].map(|(field, number)| {
        let tab = browser.new_tab(&format!("{}clusters/clusters.prod/groups/general/edit", page.address));
        browser.fill(field, number);
        browser.follow(REVIEW);
        tab
    });
    let bounds = || ["minReplicas", "maxReplicas"].map(|key| groups(&dir, VSPHERE)["general"][key].take());
    browser.go_to_tab(&first);
    browser.follow(SAVE);
    browser.go_to_tab(&second);
    browser.follow(SAVE);
    browser.shows("Nothing was saved.");
    assert_eq!(bounds(), [2, 9]);
    browser.follow(SAVE);
    assert_eq!(bounds(), [3, 9]);
}

#[test]
fn one_nodes_labels_and_taints_reach_the_file_and_then_the_node() {
    let dir = Dir::new();
    let _server = Server::start(&dir, &[]);
    let metadata = json!({"name": "db-1.example", "labels": {"cluster.x-k8s.io/deployment-name": "prod-db"}});
    dir.write("node.json", json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata}).to_string());
    // Only the flag leads to the server.
    dir.sh("kubectl create -f node.json && mv kubeconfig workload && touch kubeconfig").ok();
    let node = || dir.sh("kubectl --kubeconfig workload get node db-1.example -o json").json();
    dir.write("poolctl.yaml", format!("version: 1\nreleases:\n- values: [{VSPHERE}]\n"));
    let (page, original) = (Page::start(&dir, "--workload-kubeconfig workload"), dir.read(VSPHERE));
    let browser = Browser::start(&dir);
    browser.open(&format!("{}clusters/clusters.prod/groups/db", page.address));

    browser.fill("#name", "db-1.example");
    browser.follow("Edit node");
    browser.fill("[name='labels.key']", "tier");
    browser.fill("[name='labels.value']", "the primary");
    browser.fill("[name='taints.key']", "upkeep");
    browser.click("//option[.='NoExecute']");
    browser.follow(REVIEW);
    assert_mistake(&browser, "the primary", "not a valid");
    browser.inspect("node");
    browser.fill("#labels li:first-child [name='labels.value']", "primary");
    browser.follow(REVIEW);
    browser.follow(SAVE);
    let own = json!({"labels": {"tier": "primary"}, "taints": [{"key": "upkeep", "effect": "NoExecute"}]});
    assert_eq!(groups(&dir, VSPHERE)["db"]["nodes"]["db-1.example"], own);
    browser.inspect("own-settings");

    browser.follow("Sync nodes");
    browser.shows("add label tier=primary");
    browser.inspect("sync");
    browser.follow("Apply to 1 node");
    assert_mistake(&browser, "", "Type the name");
    dir.edit(VSPHERE, "tier: primary", "tier: first");
    browser.fill("#confirm", "prod");
    browser.follow("Apply to 1 node");
    browser.shows("Nothing was applied.");
    assert_eq!(node()["metadata"]["labels"]["tier"], Value::Null);
    browser.fill("#confirm", "prod");
    browser.follow("Apply to 1 node");
    browser.shows("Applied.");
    assert!(eventually(|| node()["metadata"]["labels"]["tier"] == "first"));

    // A label that the Node has already is recorded, and so can be removed later.
    dir.sh("kubectl --kubeconfig workload label node db-1.example joined=x").ok();
    let sync = format!("{}clusters/clusters.prod/sync?done=synced", page.address);
    for (old, new, words) in [
        ("tier: db", "joined: x\n      tier: db", "record which"),
        ("joined: x\n      tier: db", "tier: db", "remove label joined=x"),
    ] {
        dir.edit(VSPHERE, old, new);
        browser.open(&sync);
        browser.shows(words);
        assert!(!browser.text().contains("Applied."));
        dir.edit("poolctl.yaml", "releases:", "release:");
        let before = node();
        browser.follow("Apply to 1 node");
        browser.shows("Nothing is applied");
        assert_eq!(node(), before);
        dir.edit("poolctl.yaml", "release:", "releases:");
        browser.shows(words);
        browser.follow("Apply to 1 node");
    }
    assert_eq!(node()["metadata"]["labels"]["joined"], Value::Null);

    browser.open(&format!("{}clusters/clusters.prod/groups/db", page.address));
    browser.follow("Edit the labels and taints of db-1.example");
    browser.click("#labels li:first-child [data-remove]");
    browser.click("#taints li:first-child [data-remove]");
    browser.follow(REVIEW);
    browser.follow(SAVE);
    assert_eq!(dir.read(VSPHERE), original);
}
