//! Random edits of layered files with comments. Each changes exactly what was asked, and its undoing gives the file
//! back. The seed is fixed, so a failure repeats.

use std::collections::BTreeMap;

use poolctl_base::source::{Source, SourceKind};
use poolctl_planner::k8s::state::State;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::ops::edit::{self, Description, Edit, Label, Request, Scale, Taint};
use crate::ops::input::Input;
use crate::render::profile::model::{ProfileRelease, Scope};

const HEADS: [&str; 3] = [
    "poolctl: {release: kubernetes-a, namespace: t, extensions: true}\n",
    "poolctl: {release: kubernetes-a, namespace: t, extensions: true, profile: cozystack-1.5.4}\n",
    "poolctl: {release: a, namespace: t, profile: capi-docker}\nversion: v1.33.1\n",
];
const SHARED: &str = "nodeGroups:
  keep: {minReplicas: 1, maxReplicas: 2}
  g:
    minReplicas: 1
    maxReplicas: 5
    roles: [shared]
    labels: {a: shared}
    taints: [{key: a, effect: NoExecute}]
    nodes:
      n1: {labels: {a: one}, taints: [{key: drain, effect: NoExecute}]}
  infra: {minReplicas: 1, maxReplicas: 2, roles: [infra], labels: {i: x}, taints: [{key: i, effect: NoSchedule}]}
";
const NODES: [&str; 2] = ["n1", "n2"];

/// The cluster's own file, which goes on top of the shared one.
fn own_file() -> impl Strategy<Value = String> {
    let part = |choices: &[&'static str]| select([&[""], choices].concat());
    let parts = [
        part(&["    # low\n    minReplicas: 2 # at night\n", "    maxReplicas: 7 # by day\n"]),
        part(&[
            "    labels: null # none\n",
            "    labels: {}\n",
            "    labels:\n      # about b\n      b: x # why b\n      a: null # not here\n",
            "    labels: {b: 'x'} # flow\n",
        ]),
        part(&[
            "    taints: []\n",
            "    taints: null\n",
            "    taints:\n    # first\n    - key: b # why b\n      effect: NoSchedule # how\n    - {key: c, value: v, effect: NoSchedule} # c\n",
        ]),
        part(&[
            "    nodes: null\n",
            "    nodes:\n      n1: null\n",
            "    nodes:\n      n2: # spare\n        labels:\n          b: x\n",
        ]),
        part(&["    roles: [b, 'c'] # roles\n", "    roles:\n      - b # why\n      # - c\n"]),
    ];
    let around = select(vec!["", "  infra: null\n", "  # the other\n  other: {minReplicas: 1, maxReplicas: 3}\n"]);
    (parts, around, any::<bool>()).prop_map(|(parts, around, is_crlf)| {
        let group =
            if parts.concat().is_empty() { String::new() } else { format!("  # mine\n  g:\n{}", parts.concat()) };
        let groups = if group.is_empty() && around.is_empty() { "" } else { "nodeGroups:\n" };
        format!("# top\n{groups}{group}{around}# end\n").replace('\n', if is_crlf { "\r\n" } else { "\n" })
    })
}

/// Two files, and the release that they give.
struct Files {
    folder: tempfile::TempDir,
    input: Input,
}

impl Files {
    fn new(head: &str, own: &str) -> Self {
        let (folder, mut input) = (tempfile::tempdir().unwrap(), Input::default());
        for (name, text) in [("shared.yaml", &format!("{head}{SHARED}")[..]), ("own.yaml", own)] {
            input.values.files.push(folder.path().join(name));
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self { folder, input }
    }

    fn own(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("own.yaml")).unwrap()
    }

    fn release(&self) -> ProfileRelease {
        let read = |path| Source::new("values", std::fs::read_to_string(path).unwrap(), SourceKind::Values);
        let sources: Vec<_> = self.input.values.files.iter().map(read).collect();
        let target = self.input.targets_of(&sources, &mut Vec::new()).unwrap().remove(0);
        ProfileRelease::read(target, &State::default(), Scope::Pools, &mut Vec::new()).unwrap()
    }

    /// Every group, by its name and an empty one, and each of its nodes.
    fn everything(&self) -> BTreeMap<(String, &'static str), Description> {
        let (release, mut all) = (self.release(), BTreeMap::new());
        for pool in &release.pools {
            all.insert((pool.name.clone(), ""), Description::of_group(&release, pool));
            all.extend(NODES.map(|node| ((pool.name.clone(), node), Description::of_node(&release, pool, node))));
        }
        all.values_mut().for_each(|one| one.labels.sort_by(|a, b| a.key.cmp(&b.key)));
        all
    }

    fn edit(&self, group: &str, edit: Edit) {
        let shared = self.input.values.files[..1].to_vec();
        let request = Request { input: self.input.clone(), group: Some(group.to_owned()), edit, shared };
        let preview =
            edit::preview(&request, &mut Vec::new()).unwrap_or_else(|error| panic!("{error}\n{}", self.own()));
        preview.save(&edit::lock(&request).unwrap()).unwrap();
    }

    /// Makes the group `g`, or one of its nodes, what `wanted` describes, and checks that nothing else changes.
    fn change(&self, node: &'static str, wanted: &Description) {
        let mut all = self.everything();
        let was = all.insert(("g".to_owned(), node), wanted.clone()).unwrap();
        if was == *wanted {
            return;
        }
        let settings = wanted.changes_from(&was, &self.release());
        self.edit(
            "g",
            if node.is_empty() { Edit::Set(settings) } else { Edit::SetNode { node: node.into(), settings } },
        );
        assert_eq!(self.everything(), all, "{}", self.own());
    }
}

/// Makes one of the edits that take no line away, or with a `kind` from 9 on, one that does.
fn changed(mut one: Description, kind: u8, is_node: bool) -> Description {
    match kind {
        0 => one.labels.push(Label { key: format!("z{}", one.labels.len()), value: Some("no".into()) }),
        1 => one.taints.push(Taint { key: "z".into(), value: String::new(), effect: "NoExecute".into() }),
        2 => one.labels.iter_mut().for_each(|label| label.value = Some("other".into())),
        3 => one.taints.iter_mut().take(1).for_each(|taint| taint.value = "new".into()),
        4 => one.taints.iter_mut().take(1).for_each(|taint| taint.effect = "PreferNoSchedule".into()),
        5 => one.labels.iter_mut().filter(|label| label.key == "b").for_each(|label| label.key = "c".into()),
        6 if !is_node && !one.roles.contains(&"z".to_owned()) => one.roles.push("z".into()),
        7 if !is_node => one.scale = Some(Scale::Bounds { min: Some(3), max: Some(9) }),
        8 if !is_node => one.scale = Some(Scale::Fixed(4)),
        9 => one.labels.clear(),
        10 => one.taints.clear(),
        11 => one.roles.clear(),
        _ => {}
    }
    one.labels.sort_by(|a, b| a.key.cmp(&b.key));
    one.labels.dedup_by(|a, b| a.key == b.key);
    one.taints.dedup_by(|a, b| a.key == b.key);
    one
}

fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.rsplit_once('#')).map(|(_, words)| words).collect()
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn an_edit_is_exact_and_its_undoing_gives_the_file_back(
        head in select(&HEADS[..]), own in own_file(), node in select(&["", "", "n1", "n2"][..]), kind in 0..9u8,
    ) {
        let files = Files::new(head, &own);
        let was = files.everything()[&("g".to_owned(), node)].clone();
        files.change(node, &changed(was.clone(), kind, !node.is_empty()));
        let edited = files.own();
        prop_assert!(comments(&own).iter().all(|comment| edited.contains(comment)), "{own}\n{edited}");
        files.change(node, &was);
        prop_assert_eq!(files.own(), own, "{}", edited);
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn nothing_that_was_removed_comes_back(
        head in select(&HEADS[..]), own in own_file(),
        steps in prop::collection::vec((select(&["", "n1", "n2"][..]), select(&[0, 1, 6, 9, 9, 10, 10, 11u8][..])), 5),
    ) {
        let files = Files::new(head, &own);
        for (node, kind) in steps {
            let was = files.everything()[&("g".to_owned(), node)].clone();
            files.change(node, &changed(was, kind, !node.is_empty()));
        }
        files.edit("g", Edit::Remove);
        let (release, removed) = (files.release(), files.own());
        let new = Description { scale: Some(Scale::Bounds { min: Some(1), max: Some(5) }), ..Description::of_new_group(&release) };
        files.edit("g", Edit::Add(new.changes_from(&Description::of_new_group(&release), &release)));
        let all = files.everything();
        prop_assert_eq!((&all[&("g".to_owned(), "")], &all[&("g".to_owned(), "n1")]), (&new, &Description::default()));
        files.edit("g", Edit::Remove);
        prop_assert_eq!(files.own(), removed);
    }
}
