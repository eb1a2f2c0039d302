//! Approvals by token and by file. Those that need a git revision are in the system tests.

use super::Manifest;
use crate::support::Dir;

const SIDES: &str = "--from old.json --to new.json";
const ZONE: &str = "MachineDeployment spec>template>spec>failureDomain b";

fn write(dir: &Dir, old: &Manifest, new: &Manifest) {
    for (name, side) in [("old.json", old), ("new.json", new)] {
        dir.write(name, serde_json::json!({"apiVersion": "v1", "kind": "List", "items": side.0}).to_string());
    }
}

/// The token of each row that has one.
fn tokens(dir: &Dir, old: &Manifest, new: &Manifest) -> Vec<String> {
    write(dir, old, new);
    let plan = dir.run(&format!("plan {SIDES} -o json")).ok().json();
    plan["pools"].as_array().unwrap().iter().filter_map(|row| Some(row.get("approval")?.as_str()?.to_owned())).collect()
}

fn command(secret: &str) -> String {
    format!("KubeadmControlPlane spec>kubeadmConfigSpec>preKubeadmCommands [login {secret}]")
}

#[test]
fn a_token_follows_the_changes_that_cost_machines_and_no_others() {
    let (dir, old) = (Dir::new(), Manifest::cluster());
    let harmless = "MachineDeployment metadata>labels>team web\nMachineDeployment spec>replicas 9";
    assert!(tokens(&dir, &old, &old.with(harmless)).is_empty());
    let approved = tokens(&dir, &old, &old.with(ZONE));
    assert_eq!(approved.len(), 1);
    assert_eq!(tokens(&dir, &old, &old.with(ZONE).with(harmless)), approved);
    assert_eq!(tokens(&dir, &old.with(harmless), &old.with(harmless).with(ZONE)), approved);

    let unseen = |image: &str| {
        let template = format!(
            "{{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AcmeThing, metadata: {{name: x}}, spec: {{image: {image}}}}}"
        );
        old.and(&template)
    };
    let others = [
        old.with(&ZONE.replace(" b", " c")),
        old.with(ZONE).with("MachineDeployment spec>replicas 1"),
        old.with("MachineDeployment"),
        old.with(&command("1234")),
        old.with(&command("1235")),
        unseen("one"),
        unseen("two"),
    ];
    let mut seen = approved;
    for other in others {
        let token = tokens(&dir, &old, &other).remove(0);
        assert!(!seen.contains(&token), "the {}th token is not new", seen.len());
        seen.push(token);
    }
}

#[test]
fn a_token_outlasts_a_new_entry_before_its_own_in_a_topology() {
    let (dir, old) = (Dir::new(), Manifest::topology());
    let new = old.with("Cluster spec>topology>workers>machineDeployments>0>failureDomain b");
    let grown = |manifest: &Manifest| {
        let mut manifest = manifest.clone();
        let cluster = manifest.0.iter_mut().find(|object| object["kind"] == "Cluster").unwrap();
        let entries = cluster["spec"]["topology"]["workers"]["machineDeployments"].as_array_mut().unwrap();
        entries.insert(0, serde_json::json!({"name": "first", "class": entries[0]["class"]}));
        manifest
    };
    let approved = tokens(&dir, &old, &new);
    assert_eq!((approved.len(), &approved), (1, &tokens(&dir, &grown(&old), &grown(&new))));
}

#[test]
fn an_approved_row_passes_and_is_not_counted() {
    let (dir, old) = (Dir::new(), Manifest::cluster());
    let token = tokens(&dir, &old, &old.with(ZONE)).remove(0);
    let gate = format!("plan {SIDES} --deny roll --max-replaced 0");
    dir.run(&format!("{gate} --approve {token}")).ok().says(&["roll", "approved by --approve"]);
    dir.run(&format!("{gate} --approve 0123456789abcdef")).exits(1).warns(&["no row of the plan has the approval"]);
    dir.run(&format!("{gate} --approve yes")).refuses(&["a token"]);
    let post_render = "post-render --from old.json --deny roll";
    dir.run(&format!("{post_render} < new.json")).exits(1).warns(&[&format!("--approve {token}")]);
    dir.run(&format!("{post_render} --approve {token} < new.json")).ok().says(&["failureDomain"]);
    write(&dir, &old, &old.with(ZONE).with(&command("1234")));
    dir.run(&format!("plan {SIDES} --max-replaced 0 --approve {token}")).exits(1);
}

#[test]
fn a_denial_prints_the_command_and_a_file_says_what_no_longer_fits() {
    let (dir, old) = (Dir::new(), Manifest::cluster());
    write(&dir, &old, &old.with(ZONE).with(&command("swordfish")));
    let gate = format!("plan {SIDES} --deny roll");
    let denial = dir.run(&gate).exits(1).err;
    dir.sh(denial.lines().find_map(|line| line.strip_prefix("to approve: ")).unwrap())
        .ok()
        .says(&["wrote .poolctl/approvals/"]);
    dir.run(&gate).ok().says(&["approved: WHY"]);
    dir.run("post-render --from old.json --deny roll < new.json").ok();
    dir.sh("grep -r swordfish .poolctl").exits(1);

    write(&dir, &old, &old.with(&ZONE.replace(" b", " c")).with(&command("other")));
    dir.run(&gate).exits(1).says(&[
        "no longer fits",
        "it lacks",
        "failureDomain: not set → c",
        "a hidden value has changed",
    ]);

    // What a reviewer reads must be what the token covers.
    write(&dir, &old, &old.with(ZONE));
    dir.run(&gate).ok();
    dir.sh("for file in .poolctl/approvals/*; do sed 's/failureDomain/note/' $file > edited && mv edited $file; done")
        .ok();
    dir.run(&gate).exits(1);
    dir.write(".poolctl/approvals/bad.approval", "version: 1\r\nnamespace: [a]\r\n");
    dir.run(&gate).refuses(&["bad.approval:2", "namespace"]);
}

#[test]
fn approve_refuses_a_row_that_is_not_there_and_repeats_no_secret_setting() {
    let dir = Dir::new();
    let sides = "-f examples/pool.yaml --from-values examples/pool.yaml --set diskSize=200Gi";
    dir.run(&format!("approve {sides} --pool kubernetes-demo-gpo --reason x"))
        .refuses(&["did you mean \"kubernetes-demo-gpu\""]);
    dir.run(&format!("approve {sides} --reason ' '")).refuses(&["say why"]);
    assert!(!dir.path(".poolctl").exists());
    let denial = dir
        .run(&format!("plan {sides} --var PIN=swordfish --deny roll"))
        .exits(1)
        .warns(&["diskSize=200Gi", "PIN=VALUE"]);
    assert!(!denial.err.contains("swordfish"));
    dir.run(&format!("plan {sides} --deny risk")).refuses(&["--deny risk needs the cluster's state"]);
}
