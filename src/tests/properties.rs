//! Rules that hold for any input. The seed is fixed, so a failure repeats.

use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s;
use poolctl_planner::k8s::state::State;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use super::{node, release, render};
use crate::ops::parity::Check;
use crate::render::profile::Engine;
use crate::values::edit::Editor;

fn group() -> impl Strategy<Value = Node> {
    let size = prop_oneof![
        select(vec!["u1.medium", "cx1.2xlarge", "m1.large"]).prop_map(|name| format!("instanceType: {name}")),
        (1..64, 4..512u64, select(vec!["Gi", "G", ".5Gi", "000000000"]))
            .prop_map(|(cpu, memory, unit)| format!("resources: {{cpu: {cpu}, memory: {memory}{unit}}}")),
    ];
    let extras = vec![
        "roles: [b, a]",
        "gpus: [{name: a.io/x}, {name: a.io/z}]",
        "storageClass: fast",
        "maxUnhealthy: 2",
        "nodeStartupTimeout: 1h",
        "kubelet: {kubeReservedCpu: 0.1, evictionHardMemory: 5%}",
        "logSerialConsole: true",
        "nodeUpdates: replace",
        "labels: {z: 'yes', a10: '1', a2: b, node.cluster.x-k8s.io/c: d}",
        "taints: [{key: a, effect: PreferNoSchedule}]",
    ];
    (0..3, 3..50, 1..900, size, subsequence(extras, 0..=10)).prop_map(|(min, max, disk, size, extras)| {
        node(&format!("minReplicas: {min}\nmaxReplicas: {max}\ndiskSize: {disk}Gi\n{size}\n{}", extras.join("\n")))
    })
}

fn cluster() -> impl Strategy<Value = Node> {
    (select(vec!["cozystack-1.6.2", "cozystack-1.5.4"]), 1..80, [group(), group(), group()]).prop_map(
        |(profile, ratio, groups)| {
            let mut values = node(&format!(
                "poolctl: {{release: kubernetes-demo, namespace: tenant-demo, extensions: true, profile: {profile}}}\n\
             _cluster: {{ephemeral-storage-allocation-ratio: {ratio}}}"
            ));
            values.set("nodeGroups", Node::from_entries(["gpu", "gpu-large", "md0"].into_iter().zip(groups)));
            values
        },
    )
}

fn tree() -> impl Strategy<Value = Node> {
    let text = || {
        prop_oneof![
            "[ -~]{0,12}",
            "[a0 \\n\\t:#'\"\\-\u{85}\u{2028}é<]{0,6}",
            select(vec!["yes", "010", "1e3", "~", "<<"]).prop_map(String::from)
        ]
    };
    let leaf = prop_oneof![
        Just(Node::default()),
        any::<bool>().prop_map(Node::from),
        any::<i64>().prop_map(Node::from),
        text().prop_map(Node::from)
    ];
    leaf.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Node::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Node::from_entries),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn shuffled_keys_give_the_same_bytes(values in cluster(), salt: u64) {
        let mut shuffled = values.clone();
        shuffled.walk_mut(&mut |node| {
            node.as_map_mut().into_iter().for_each(|map| map.sort_by_cached_key(|key, _| poolctl_base::text::digest(&format!("{salt}{key}"))));
        });
        let [a, b] = [values, shuffled].map(|values| k8s::print(&render(&release(&yaml::to_file(&values)))));
        prop_assert_eq!(a, b);
    }

    #[test]
    fn any_valid_group_has_parity_with_its_pool(values in cluster()) {
        let check = Check { engine: &Engine::default(), state: &State::default(), against: None, as_data: false, secrets: None };
        let pools = check.run(&release(&yaml::to_file(&values)), &[], &Default::default(), &mut Vec::new()).unwrap();
        prop_assert_eq!(pools.iter().filter(|pool| pool.equal && pool.objects.len() == 5).count(), 3);
    }

    #[test]
    fn editing_one_group_leaves_the_others_bytes_alone(values in cluster(), other in group()) {
        let mut edited = values.clone();
        *edited.entry_at("nodeGroups.gpu") = other;
        let [before, after] = [values, edited].map(|values| {
            let objects = render(&release(&yaml::to_file(&values)));
            objects.into_iter().filter(|object| object.key.name.contains("gpu-large") || object.key.name.contains("md0")).map(|object| object.text).collect::<Vec<_>>()
        });
        prop_assert!(before.len() >= 10);
        prop_assert_eq!(before, after);
    }
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_reads_back(data in tree()) {
        prop_assert_eq!(&node(&yaml::to_file(&data)), &data, "{}", yaml::to_file(&data));
        prop_assert_eq!(&node(&yaml::inline(&data)), &data, "{}", yaml::inline(&data));
    }

    #[test]
    fn a_key_that_is_set_and_removed_leaves_the_text_as_it_was(
        value in tree(),
        text in select(vec!["a:\n  b: 1 # c\nz: 2\n", "a:\r\n    b: |\r\n      x\r\n\r\n# end", "a: {b: 1}", "{\n  \"a\": {\n    \"b\": []\n  }\n}\n", "a:\n  b:\n  - 1\n  c:\n"]),
    ) {
        let mut editor = Editor::new("file", text, 0, &[]).unwrap();
        editor.set(&["a", "new"], value.clone()).unwrap();
        prop_assert_eq!(editor.get(&["a", "new"]), Some(&value));
        editor.remove(&["a", "new"]).unwrap();
        prop_assert_eq!(editor.text(), text);
    }
}
