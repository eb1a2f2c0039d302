//! What the forms offer, and what they keep.

use serde_json::{Value, json};

use super::driver::Browser;
use super::{REVIEW, SAVE, VSPHERE, assert_mistake, groups};
use crate::support::Dir;
use crate::support::page::Page;

#[test]
fn a_group_gets_gpus_and_resources_and_nothing_typed_is_lost() {
    let (dir, prod) = (Dir::new(), "examples/fleet/prod.yaml");
    let shared = "poolctl: {extensions: true}\nnodeGroups:\n  edge:\n    nodes:\n      a: {taints: [{key: drain, effect: NoExecute}]}\n";
    dir.write("examples/fleet/platform.yaml", shared);
    let page = Page::start(&dir, "--config examples/fleet/poolctl.yaml");
    let (browser, cluster) = (Browser::start(&dir), format!("{}clusters/tenant-prod.kubernetes-prod", page.address));
    browser.open(&format!("{cluster}/add"));
    browser.fill("#name", "gpu");
    browser.click("#machine option[value='']");
    browser.click("//summary[contains(., 'Resources')]");
    browser.fill("[id='resources.cpu']", "8");
    browser.fill("[id='resources.memory']", "lots");
    browser.fill("[name='gpus.key']", "nvidia.com/L40S");
    browser.fill("[name='gpus.value']", "two");
    browser.fill("#min", "-1");
    browser.follow(REVIEW);
    for (typed, words) in [("lots", "quantity"), ("two", "count"), ("-1", "whole number")] {
        assert_mistake(&browser, typed, words);
    }
    browser.inspect("gpus");
    browser.fill("[id='resources.memory']", "32Gi");
    browser.fill("#gpus li:first-child [name='gpus.value']", "2");
    browser.fill("#min", "0");
    browser.click("//option[.='replace']");
    browser.follow(REVIEW);
    browser.shows("+  gpu:");
    browser.back();
    browser.shows("Add a node group");
    assert_eq!([browser.value("#name"), browser.value("[name='gpus.value']")], ["gpu", "2"]);
    browser.follow(REVIEW);
    browser.click_twice("[value='save']");
    browser.shows("Saved.");
    let (gpu, device) = (&groups(&dir, prod)["gpu"], json!({"name": "nvidia.com/L40S"}));
    assert_eq!((&gpu["gpus"], &gpu["instanceType"]), (&json!([device, device]), &json!("")));
    assert_eq!((&gpu["resources"], &gpu["nodeUpdates"]), (&json!({"cpu": 8, "memory": "32Gi"}), &json!("replace")));

    browser.follow("Edit gpu");
    browser.click("#nodeUpdates option[value='']");
    browser.click("#default");
    browser.fill("[name='taints.key']", "gpu");
    browser.follow(REVIEW);
    assert_mistake(&browser, "gpu", "default node group");
    assert_mistake(&browser, "0", "must keep a node");
    browser.click("#taints li:first-child [data-remove]");
    browser.fill("#min", "1");
    browser.follow(REVIEW);
    browser.fill("#confirm", "gpu");
    browser.follow(SAVE);
    assert_eq!(groups(&dir, prod)["gpu"]["nodeUpdates"], Value::Null);
    browser.follow("Delete gpu");
    browser.shows("gpu is the default group");

    // What was taken from a shared file's node stays away when another node is edited.
    browser.open(&format!("{cluster}/groups/edge/node?name=a"));
    browser.click("#taints li:first-child [data-remove]");
    browser.follow(REVIEW);
    browser.follow(SAVE);
    browser.open(&format!("{cluster}/groups/edge/node?name=b"));
    browser.fill("[name='labels.key']", "spare");
    browser.follow(REVIEW);
    browser.follow(SAVE);
    browser.shows("spare=");
    assert!(!browser.text().contains("drain"));
}

#[test]
fn a_form_follows_what_another_tab_has_saved() {
    let dir = Dir::new();
    let page = Page::start(&dir, &format!("-f {VSPHERE}"));
    let browser = Browser::start(&dir);
    browser.open(&format!("{}clusters/clusters.prod/groups/db/edit", page.address));
    browser.click("#labels li:first-child [data-remove]");
    browser.fill("[name='labels.key']", "mine");
    browser.follow(REVIEW);
    dir.run(&format!("groups set db -f {VSPHERE} --label tier- --label theirs=x --replicas 5")).ok();
    browser.follow(SAVE);
    browser.shows("Nothing was saved.");
    browser.follow("Back to the form");
    assert_eq!(browser.value("#replicas"), "5");
    browser.fill("#replicas", "3");
    browser.follow(REVIEW);
    browser.fill("#confirm", "db");
    browser.follow(SAVE);
    let db = &groups(&dir, VSPHERE)["db"];
    assert_eq!((&db["labels"], &db["replicas"]), (&json!({"mine": "", "theirs": "x"}), &json!(3)));
}
