//! `serve`, through plain requests. The browser's part is in `tests/system/browser`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::page::{Answer, Page, client};
use crate::support::{Dir, eventually, objects};

const FLEET: &str = "--config examples/fleet/poolctl.yaml --state examples/fleet/state.yaml";
const PROD: &str = "clusters/tenant-prod.kubernetes-prod";
const VSPHERE: &str = "examples/vsphere.yaml";
const SCALE: &str = "clusters/clusters.prod/groups/general/scale";

#[test]
fn the_example_shows_a_roll_and_a_failed_machine() {
    let dir = Dir::new();
    let page = Page::start(&dir, FLEET);
    page.get("").is(200, &["kubernetes-prod", "rolling", "failed", "Insufficient memory"]);
    assert!(!page.get("?q=STAGING+md0").is(200, &["kubernetes-staging"]).text.contains("kubernetes-prod"));
    page.get(PROD).is(200, &["4 of 6", "2 ready but outdated", "20 <small>ready"]);
    page.get(&format!("{PROD}/groups/md0")).is(200, &["kubernetes-prod-md0-x7k2p-tw6jn"]);
    page.get(&format!("{PROD}/groups/gone")).is(404, &["no such group"]);
    Page::start(&dir, "--config examples/fleet/poolctl.yaml").get(PROD).is(200, &["md0", "2–10"]);
}

#[test]
fn refuses_whatever_does_not_come_from_its_own_page() {
    let dir = Dir::new();
    let (page, before) = (Page::start(&dir, &format!("-f {VSPHERE}")), dir.read(VSPHERE));
    let (host, own_origin) = (page.host(), format!("http://{}", page.host()));
    assert!(host.starts_with("127.0.0.1:"));
    let other = Page::start(&dir, &format!("-f {VSPHERE}"));
    let others_token = other.address.split('/').nth(3).unwrap();
    for path in ["", "assets/style.css", &format!("{others_token}/")] {
        Answer::of(client().get(format!("{own_origin}/{path}")).call()).is(403, &["token"]);
    }

    let fields = [("max", "9"), ("step", "review")];
    let with = |name: &str, value: &str| {
        Answer::of(client().post(format!("{}{SCALE}", page.address)).header(name, value).send_form(fields))
    };
    with("origin", &own_origin).is(200, &["maxReplicas"]);
    with("host", &host.replace("127.0.0.1", "localhost")).is(200, &["maxReplicas"]);
    with("host", &host.replace("127.0.0.1", "pool.example")).is(403, &["address"]);
    for origin in ["http://pool.example", "null", &format!("http://{}", other.host())] {
        with("origin", origin).is(403, &["another site"]);
    }
    with("sec-fetch-site", "same-site").is(403, &["another site"]);
    for path in ["assets/..%2f..%2fexamples%2fvsphere.yaml", "examples/vsphere.yaml"] {
        page.get(path).is(404, &[]);
    }

    let mut stream = TcpStream::connect(host).unwrap();
    let path = page.address.strip_prefix(&own_origin).unwrap();
    write!(
        stream,
        "POST {path}{SCALE} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: 600000\r\n\r\n"
    )
    .unwrap();
    let mut answer = [0; 12];
    stream.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"HTTP/1.1 413");
    assert_eq!(dir.read(VSPHERE), before);
}

#[test]
fn read_only_offers_no_edit_and_takes_none() {
    let dir = Dir::new();
    let before = dir.read(VSPHERE);
    let review = Page::start(&dir, &format!("-f {VSPHERE}")).post(SCALE, &[("max", "9"), ("step", "review")]);
    let page = Page::start(&dir, &format!("-f {VSPHERE} --read-only"));
    assert!(!page.get("clusters/clusters.prod").is(200, &["general"]).text.contains("/scale"));
    page.save(SCALE, &review, "").is(403, &["--read-only"]);
    assert_eq!(dir.read(VSPHERE), before);
}

#[test]
fn saves_what_groups_saves_and_never_over_a_change() {
    let dir = Dir::new();
    let page = Page::start(&dir, &format!("-f {VSPHERE}"));
    let review = page.post(SCALE, &[("max", "9"), ("step", "review")]).is(200, &["No machine is replaced"]);
    dir.edit(VSPHERE, "replicas: 3", "replicas: 5 # from an editor");
    let edited = dir.read(VSPHERE);
    let again = page.save(SCALE, &review, "").is(409, &["Nothing was saved"]);
    assert_eq!(dir.read(VSPHERE), edited);
    page.save(SCALE, &again, "").is(303, &[]);
    dir.write("copy.yaml", edited);
    dir.run("groups scale general --max 9 -f copy.yaml").ok();
    assert_eq!(dir.read(VSPHERE), dir.read("copy.yaml"));
}

#[test]
fn an_edit_of_one_cluster_leaves_a_shared_file_alone() {
    let dir = Dir::new();
    let platform = dir.read("examples/fleet/platform.yaml") + "nodeGroups:\n  edge: {minReplicas: 1, maxReplicas: 2}\n";
    dir.write("examples/fleet/platform.yaml", &platform);
    let (page, path) = (Page::start(&dir, FLEET), format!("{PROD}/groups/edge/scale"));
    let review = page.post(&path, &[("max", "4"), ("step", "review")]).is(200, &["prod.yaml"]);
    page.save(&path, &review, "").is(303, &[]);
    assert_eq!(dir.read("examples/fleet/platform.yaml"), platform);
    assert!(dir.read("examples/fleet/prod.yaml").contains("  edge:\n    maxReplicas: 4\n"));

    // Two releases in one file each keep to their own document.
    let staging = dir.read("examples/fleet/clusters/staging.yaml");
    dir.write("examples/fleet/clusters/staging.yaml", format!("{staging}---\n{}", staging.replace("staging", "test")));
    let path = "clusters/tenant-test.kubernetes-test/groups/md0/scale";
    page.save(path, &page.post(path, &[("max", "7"), ("step", "review")]), "").is(303, &[]);
    let saved = dir.read("examples/fleet/clusters/staging.yaml");
    assert!(saved.starts_with(&staging) && saved.contains("maxReplicas: 7"), "{saved}");
}

#[test]
fn a_broken_file_shows_its_error_and_recovers() {
    let dir = Dir::new();
    let page = Page::start(&dir, FLEET);
    for (file, good, bad) in [
        ("prod.yaml", "nodeGroups:", "nodeGroups: ["),
        ("prod.yaml", "u1.xlarge", "u1.xlrge"),
        ("poolctl.yaml", "releases:", "release:"),
    ] {
        let path = format!("examples/fleet/{file}");
        dir.edit(&path, good, bad);
        page.get(PROD).is(200, &["A file has an error", file, "2–10"]);
        page.get("").is(200, &["kubernetes-staging"]);
        page.get(&format!("{PROD}/add")).is(409, &["cannot be edited"]);
        dir.edit(&path, bad, good);
        assert!(!page.get(PROD).text.contains("A file has an error"));
    }
    dir.write(
        "examples/fleet/clusters/new.yaml",
        dir.read("examples/fleet/clusters/staging.yaml").replace("staging", "new"),
    );
    page.get("").is(200, &["kubernetes-new", "not applied"]);
    dir.edit("examples/fleet/state.yaml", "Insufficient memory", "Insufficient cpu");
    page.get("").is(200, &["Insufficient cpu"]);
}

#[test]
fn a_lost_connection_is_said_with_the_age_of_what_is_shown() {
    let dir = Dir::new();
    let items = objects(&dir.read("examples/fleet/state.yaml"));
    dir.write("list.json", json!({"kind": "List", "items": items}).to_string());
    dir.program("kubectl", "[ -e down ] && echo 'connection refused' >&2 && exit 1\ncat list.json");
    let page = Page::start(&dir, "--config examples/fleet/poolctl.yaml --live");
    page.get(PROD).is(200, &["Live", "4 of 6"]);
    dir.write("down", "");
    assert!(eventually(|| page.get(PROD).text.contains("cannot be reached")));
    page.get(PROD).is(200, &["connection refused", "s old", "4 of 6"]);
    std::fs::remove_file(dir.path("down")).unwrap();
    assert!(eventually(|| !page.get(PROD).text.contains("cannot be reached")));
}

#[test]
fn text_stays_text_and_secrets_stay_hidden() {
    let dir = Dir::new();
    dir.edit("examples/fleet/state.yaml", "the VM cannot", "<b>the VM</b> cannot");
    dir.edit("examples/fleet/prod.yaml", "    diskSize: 50Gi\n", "    diskSize: 50Gi\npassword: hunter2\n");
    let page = Page::start(&dir, FLEET);
    let add = format!("{PROD}/add");
    let answers =
        [page.get(""), page.get("?q=%22%3E%3Cb%3E"), page.post(&add, &[("name", "\"><b>"), ("step", "review")])];
    for answer in answers {
        assert!(answer.text.contains("&lt;b&gt;") && !answer.text.contains("<b>"), "{}", answer.text);
    }
    let review = page.post(&add, &[("name", "new"), ("step", "review")]).is(200, &["password: (hidden)"]);
    assert!(!review.text.contains("hunter2"));
}

#[test]
fn a_charts_release_is_shown_and_not_edited() {
    let dir = Dir::new();
    dir.write("poolctl.yaml", "version: 1\nreleases:\n- {release: own, namespace: demo, chart: examples/chart}\n");
    let page = Page::start(&dir, "--state testdata/running.yaml");
    assert!(!page.get("clusters/demo.own").is(200, &["not applied"]).text.contains("Add a group"));
    page.get("clusters/demo.own/add").is(409, &["no values file"]);
    dir.run("status --state testdata/running.yaml --wait").exits(1).says(&["not in the cluster"]);
}

/// The fleet's tile of workers, and the marks of its clusters.
fn summary(page: &Page) -> (String, Vec<String>) {
    let text = page.get("").text;
    let between = |start: &'static str, end: &'static str| {
        text.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap().to_owned())
    };
    let workers =
        between("class=\"figure\">", "</span>").nth(1).unwrap().replace("<small>", "").replace("</small>", "");
    (workers, between("?health=", "\"").collect())
}

#[test]
fn what_runs_is_counted_once_and_apart_from_what_is_wanted() {
    let dir = Dir::new();
    let (page, prod) = (Page::start(&dir, FLEET), "examples/fleet/prod.yaml");
    let original = dir.read(prod);
    assert_eq!(summary(&page), ("6 of 8 ready".into(), vec!["failed".into(), "rolling".into()]));
    for (old, new, words) in [
        ("u1.xlarge", "u1.8xlarge", "Machines are replaced."),
        ("nodeGroups:", "version: v1.34\nnodeGroups:", "runs v1.35.6 · v1.34.9 in the files"),
        ("  md0:", "  renamed:", "not in the files"),
        ("diskSize: 50Gi", "diskSize: 50Gi\n    roles: [edge]", "nodeGroups.md0.roles"),
    ] {
        dir.write(prod, original.replace(old, new));
        let marks = ["failed", "rolling", "not%20applied"].map(str::to_owned).to_vec();
        assert_eq!(summary(&page), ("6 of 8 ready".into(), marks), "{new}");
        page.get(PROD).is(200, &[words, "5 <small>ready", "20 <small>ready", "What applying the files would do"]);
        assert!(!page.get("?q=not+applied").is(200, &["kubernetes-prod"]).text.contains("kubernetes-staging"));
    }

    // The running pool becomes a release of its own, beside its cluster's.
    dir.write(prod, original.replace("  md0:", "  other:"));
    dir.write("examples/fleet/md0.yaml", "cluster: prod\nminReplicas: 2\ninstanceType: u1.xlarge\ndiskSize: 50Gi\n");
    let entry = "  - {release: kubernetes-nodes-prod-md0, namespace: tenant-prod, values: [md0.yaml]}\n";
    dir.write("examples/fleet/poolctl.yaml", dir.read("examples/fleet/poolctl.yaml") + entry);
    assert_eq!(summary(&page).0, "6 of 8 ready");
    page.get("clusters/tenant-prod.kubernetes-nodes-prod-md0").is(200, &["5 <small>ready"]);
}

#[test]
fn a_pause_hides_no_trouble_and_a_tile_is_no_search() {
    let dir = Dir::new();
    let state = dir.read("examples/fleet/state.yaml");
    let paused = state
        .split("---\n")
        .find(|one| one.contains("kind: MachineDeployment") && one.contains("tenant-staging"))
        .unwrap();
    let paused =
        paused.replace("staging-md0\n", "staging-rolling\n").replacen("\nspec:\n", "\nspec:\n  paused: true\n", 1);
    dir.write("examples/fleet/state.yaml", format!("{state}---\n{paused}"));
    let page = Page::start(&dir, FLEET);
    for health in ["paused", "failed"] {
        page.get(&format!("?health={health}")).is(200, &["kubernetes-staging", "Insufficient memory"]);
    }
    page.get("?q=rolling").is(200, &["kubernetes-staging"]);
    assert!(!page.get("?health=rolling").is(200, &["kubernetes-prod"]).text.contains("kubernetes-staging"));
}

#[test]
fn whatever_groups_lists_is_shown_without_state() {
    let dir = Dir::new();
    dir.write("poolctl.yaml", "version: 1\nreleases:\n- {release: own, namespace: demo, chart: examples/chart}\n");
    for input in ["-f examples/eks-anywhere.yaml", "-c poolctl.yaml"] {
        let (page, listed) = (Page::start(&dir, input), dir.run(&format!("groups list {input} -o json")).json());
        let fleet = page.get("?q=no+state").text;
        let path = fleet.split("/clusters/").nth(1).unwrap().split('"').next().unwrap();
        let names: Vec<String> = listed["groups"]
            .as_array()
            .unwrap()
            .iter()
            .map(|group| format!(">{}</a>", group["name"].as_str().unwrap()))
            .collect();
        assert!(!names.is_empty());
        page.get(&format!("clusters/{path}")).is(200, &names.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn an_error_names_its_file_and_spoils_only_its_clusters() {
    let dir = Dir::new();
    let (page, staging) = (Page::start(&dir, FLEET), "examples/fleet/clusters/staging.yaml");
    dir.write(staging, "");
    assert!(!page.get("").is(200, &["staging.yaml is empty", "kubernetes-staging"]).text.contains("release-name"));
    page.get(&format!("{PROD}/add")).is(200, &[]);
    dir.edit("examples/fleet/platform.yaml", "_cluster:", "_cluster: [");
    page.get("").is(200, &["platform.yaml:"]);
    dir.edit("examples/fleet/state.yaml", "kind: Machine\n", "kind: [\n");
    page.get("").is(200, &["cannot be read", "state.yaml:", "6 <small>of 8"]);
}

#[test]
fn a_review_claims_no_more_than_is_known() {
    let dir = Dir::new();
    let prod = "examples/fleet/prod.yaml";
    dir.write(prod, dir.read(prod) + "  new: {minReplicas: 3, maxReplicas: 3}\n");
    let delete = format!("{PROD}/groups/new/delete");
    Page::start(&dir, "--config examples/fleet/poolctl.yaml").get(&delete).is(200, &["up to 3 removed"]);
    let page = Page::start(&dir, FLEET);
    assert!(!page.get(&delete).is(200, &["No machine runs there"]).text.contains("3 removed"));
    page.get(PROD).is(200, &["nodes, fixed"]);
    let edit = format!("{PROD}/groups/md0/edit?step=review");
    page.get(&format!("{edit}&kubelet.kubeReservedCpu=300m")).is(200, &["verdict blocked", "“Node updates”"]);
    page.get(&format!("{edit}&machine=gn1.xlarge")).is(200, &["is for GPUs"]);
    dir.edit(prod, "poolctl:", "poolctl:\n  extensions: true");
    let node = format!("{PROD}/groups/md0/node?step=review&rows=labels&labels.key=a&labels.value=b&name=");
    page.get(&format!("{node}typo")).is(200, &["has no node typo"]);
    assert!(!page.get(&format!("{node}kubernetes-prod-md0-x7k2p-4hq8d")).is(200, &[]).text.contains("has no node"));
}

#[test]
fn a_roll_shows_its_risks_and_its_time_as_plan_does() {
    let dir = Dir::new();
    let name = "  name: kubernetes-prod-md0-x7k2p-4hq8d\n";
    dir.edit("examples/fleet/state.yaml", name, &format!("{name}  creationTimestamp: 2025-01-01T10:00:00Z\n"));
    let healthy = "conditions: [{type: NodeHealthy, status: 'True', lastTransitionTime: '2025-01-01T10:04:00Z'}]";
    dir.edit("examples/fleet/state.yaml", "4hq8d}}", &format!("4hq8d}}, {healthy}}}"));
    let (page, words) = (Page::start(&dir, FLEET), ["risk: it is already rolling", "takes about"]);
    page.get(&format!("{PROD}/groups/md0/edit?step=review&diskSize=80Gi")).is(200, &words);
    dir.edit("examples/fleet/prod.yaml", "50Gi", "80Gi");
    page.get(PROD).is(200, &words);
    dir.run(&format!("plan {FLEET}")).ok().says(&words);
}

#[test]
fn does_not_start_without_something_to_show() {
    let dir = Dir::new();
    dir.run("serve").refuses(&["nothing to show"]);
    dir.run("serve -f missing.yaml").refuses(&["missing.yaml"]);
    dir.run(&format!("serve {FLEET} --workload-kubeconfig kubeconfig")).refuses(&["RELEASE=FILE"]);
    let page = Page::start(&dir, FLEET);
    dir.run(&format!("serve {FLEET} --port {}", page.host().split(':').nth(1).unwrap())).refuses(&["cannot listen"]);
}
