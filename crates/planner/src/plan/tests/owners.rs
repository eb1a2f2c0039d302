//! What an edit does to each sort of machine owner.

use super::{Action, Manifest, Note, check, plan, plan_live, row, verdicts};

#[test]
fn a_control_plane_rolls_for_its_configuration() {
    check(
        &Manifest::cluster(),
        &[
            (
                "KubeadmControlPlane spec>kubeadmConfigSpec>clusterConfiguration>scheduler>extraArgs>v '4'",
                "farm-masters=roll",
            ),
            ("KubeadmControlPlane spec>kubeadmConfigSpec>clusterConfiguration>scheduler", "farm-masters=roll"),
            (
                "KubeadmControlPlane spec>kubeadmConfigSpec>joinConfiguration>nodeRegistration>taints []",
                "farm-masters=roll",
            ),
            ("KubeadmControlPlane spec>machineTemplate>infrastructureRef>name large", "farm-masters=roll"),
            ("KubeadmControlPlane spec>machineTemplate>nodeDrainTimeout 5m", "farm-masters=update"),
            ("KubeadmControlPlane spec>kubeadmConfigSpec>format cloud-config", ""),
            ("KubeadmControlPlane spec>replicas 1", "farm-masters=shrink"),
            ("KubeadmControlPlane spec>replicas 4", "farm-masters=blocked"),
            ("AWSMachineTemplate:small spec>template>spec>instanceType t3.micro", "farm-masters=blocked"),
        ],
    );
}

#[test]
fn a_machine_pool_does_what_its_provider_does() {
    check(
        &Manifest::cluster(),
        &[
            ("MachinePool spec>template>spec>version v1.32.7", "farm-managed=roll"),
            ("AWSManagedMachinePool spec>labels>team a", "farm-managed=update"),
            ("AWSManagedMachinePool spec>diskSize 80", "farm-managed=blocked"),
            ("AWSManagedMachinePool spec>scaling>maxSize 2", "farm-managed=shrink"),
            ("AWSManagedMachinePool spec>scaling>maxSize 5", "farm-managed=update"),
            ("AWSManagedMachinePool", "farm-managed=delete"),
        ],
    );
    let foreign = Manifest::cluster().with("MachinePool spec>template>spec>infrastructureRef>kind MoonMachinePool\nAWSManagedMachinePool kind MoonMachinePool");
    check(
        &foreign,
        &[
            ("MachinePool spec>template>spec>version v1.32.7", "farm-managed=unknown"),
            ("MoonMachinePool spec>diskSize 80", "farm-managed=unknown"),
        ],
    );
}

#[test]
fn a_set_or_a_machine_of_its_own_never_rolls() {
    check(
        &Manifest::cluster(),
        &[
            ("MachineSet spec>template>spec>infrastructureRef>name small", "farm-set=stale"),
            ("MachineSet spec>replicas 1", "farm-set=shrink"),
            ("MachineSet", "farm-set=delete"),
            ("Machine spec>infrastructureRef>name other\nAWSMachine metadata>name other", "farm-lone=unknown"),
            ("Machine\nAWSMachine", "farm-lone=delete"),
        ],
    );
}

#[test]
fn what_no_rule_covers_is_unknown() {
    check(
        &Manifest::cluster(),
        &[
            ("MachineDeployment spec>strategy>pace fast", "farm-workers=unknown"),
            ("KubeadmControlPlane spec>machineTemplate>colour red", "farm-masters=unknown"),
            ("KubeadmConfigTemplate spec>template>spec>users>0>colour red", "farm-workers=unknown+stale"),
            ("MachineDeployment apiVersion cluster.x-k8s.io/v9", "farm-workers=unknown"),
            ("AWSCluster spec>s3Bucket>name b", "farm=unknown"),
            ("Cluster spec>infrastructureRef>name other\nAWSCluster metadata>name other", "farm=unknown"),
            ("Cluster spec>paused true", ""),
        ],
    );
    let stray = Manifest::cluster().and("{apiVersion: moon.cluster.x-k8s.io/v1, kind: Orbit, metadata: {name: low, namespace: team}, spec: {height: 1}}");
    check(
        &stray,
        &[("Orbit spec>height 2", "low=unknown"), ("Orbit", "low=unknown"), ("Orbit metadata>labels>a b", "")],
    );
}

#[test]
fn a_selector_may_ask_only_for_what_the_machines_have() {
    check(
        &Manifest::cluster(),
        &[
            ("MachineDeployment spec>selector>matchLabels>zone north", "farm-workers=update"),
            (
                "MachineDeployment spec>selector>matchLabels>new a\nMachineDeployment spec>template>metadata>labels>new a",
                "farm-workers=roll",
            ),
            ("MachineDeployment spec>template>metadata>labels>group", "farm-workers=blocked"),
        ],
    );
}

#[test]
fn fewer_machines_are_a_shrink() {
    let bounds = |min, max| {
        let key = "MachineDeployment metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
        format!("{key}-min-size '{min}'\n{key}-max-size '{max}'\n")
    };
    check(
        &Manifest::cluster(),
        &[
            ("MachineDeployment spec>replicas 5", "farm-workers=shrink"),
            ("MachineDeployment spec>replicas 7", "farm-workers=update"),
            ("MachineDeployment spec>replicas", "farm-workers=shrink"),
            (&(bounds(1, 6) + "MachineDeployment spec>replicas"), "farm-workers=update"),
            (&(bounds(1, 5) + "MachineDeployment spec>replicas"), "farm-workers=shrink"),
        ],
    );
    let autoscaled = Manifest::cluster().with(&(bounds(2, 9) + "MachineDeployment spec>replicas"));
    check(
        &autoscaled,
        &[
            (&bounds(2, 8), "farm-workers=shrink"),
            (&bounds(0, 9), "farm-workers=update"),
            (&bounds(2, 10), "farm-workers=update"),
        ],
    );
}

#[test]
fn versions_that_cluster_api_refuses_or_waits_for_are_blocked() {
    let workers = |version| format!("MachineDeployment spec>template>spec>version {version}\n");
    let plane = |version| format!("KubeadmControlPlane spec>version {version}\n");
    let old = Manifest::cluster().with("MachineSet\nMachinePool\nAWSManagedMachinePool");
    check(
        &old,
        &[
            (&plane("v1.33.0"), "farm-masters=roll"),
            (&plane("v1.34.0"), "farm-masters=roll+blocked"),
            (&plane("1.32.6"), ""),
            (&plane("v1.31.9"), "farm-masters=roll farm-workers=blocked"),
            (&workers("v1.33.0"), "farm-workers=roll+blocked"),
            (&workers("v1.32.9"), "farm-workers=roll"),
            (&(plane("v1.33.0") + &workers("v1.33.0")), "farm-masters=roll farm-workers=roll"),
            (&(plane("v1.33.0") + "MachineDeployment spec>replicas 9"), "farm-masters=roll farm-workers=blocked"),
            (
                &(workers("v1.33.0")
                    + "MachineDeployment metadata>annotations>machineset.cluster.x-k8s.io/skip-preflight-checks All"),
                "farm-workers=roll",
            ),
        ],
    );
    check(&old.with(&workers("v1.29.0")), &[(&plane("v1.33.0"), "farm-masters=roll farm-workers=blocked")]);
    let lowered = row(plan(&old, &old.with(&plane("v1.32.1"))), "masters");
    assert!(matches!(lowered.notes[..], [Note::Downgrade { .. }]));
}

#[test]
fn a_secret_that_a_template_reads_counts_by_the_key_that_is_read() {
    check(
        &Manifest::cluster(),
        &[
            ("Secret stringData>login other", "farm-workers=stale"),
            ("Secret stringData>unread other", ""),
            ("Secret stringData\nSecret data>login c3dvcmRmaXNoLWxvZ2lu", ""),
            ("Secret", "farm-workers=unknown"),
        ],
    );
}

#[test]
fn a_pause_is_said_wherever_it_is_set() {
    for pause in ["Cluster spec>paused true", "MachineDeployment metadata>annotations>cluster.x-k8s.io/paused ''"] {
        let old = Manifest::cluster().with(pause);
        let found = row(plan(&old, &old.with("MachineDeployment spec>template>spec>failureDomain b")), "workers");
        assert_eq!((found.action(), found.notes), (Action::Roll, vec![Note::Paused]));
    }
}

#[test]
fn a_fixed_count_beside_an_autoscaler_takes_away_what_that_may_have_added() {
    let key = "MachineDeployment metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let pinned = Manifest::cluster().with(&format!("{key}-min-size '2'\n{key}-max-size '9'"));
    let removed = |edit: &str| row(plan(&pinned, &pinned.with(edit)), "workers").machines.removed;
    assert_eq!(removed("MachineDeployment spec>replicas 5"), 4);
    assert_eq!(removed("MachineDeployment spec>replicas 7"), 0);
    let rows = plan_live(&pinned.installed().with("MachineDeployment spec>replicas 8"), &pinned);
    assert_eq!(verdicts(&rows), "farm-workers=shrink");
    assert_eq!(row(rows, "workers").notes, [Note::ResetsAutoscaler { to: 6, removes: 2 }]);
}

#[test]
fn workers_may_be_three_minors_behind_and_no_more() {
    let old = Manifest::cluster().with("MachineSet spec>template>spec>version v1.29.0");
    check(&old, &[("MachineSet spec>replicas 3", "farm-set=update")]);
    check(
        &old.with("MachineSet spec>template>spec>version v1.28.0"),
        &[("MachineSet spec>replicas 3", "farm-set=blocked")],
    );
}

#[test]
fn a_control_plane_needs_an_odd_count_only_for_its_own_etcd() {
    let external = "KubeadmControlPlane spec>kubeadmConfigSpec>clusterConfiguration>etcd>external>endpoints [a]";
    check(
        &Manifest::cluster().with(external),
        &[
            ("KubeadmControlPlane spec>replicas 4", "farm-masters=update"),
            ("KubeadmControlPlane spec>replicas 0", "farm-masters=shrink+blocked"),
        ],
    );
}

#[test]
fn an_empty_list_counts_only_as_a_control_planes_taints() {
    check(
        &Manifest::cluster(),
        &[
            ("KubeadmControlPlane spec>kubeadmConfigSpec>preKubeadmCommands []", ""),
            (
                "KubeadmControlPlane spec>kubeadmConfigSpec>joinConfiguration>nodeRegistration>ignorePreflightErrors []",
                "",
            ),
            ("KubeadmConfigTemplate spec>template>spec>joinConfiguration>nodeRegistration>taints []", ""),
        ],
    );
}

#[test]
fn bounds_that_contradict_each_other_hold_no_count() {
    let key = "MachineDeployment metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let edits = format!("{key}-min-size '9'\n{key}-max-size '7'\nMachineDeployment spec>replicas");
    check(&Manifest::cluster(), &[(&edits, "farm-workers=shrink")]);
}

#[test]
fn the_field_behind_a_shrink_is_the_count_and_growth_is_counted_from_it() {
    let key = "MachineDeployment metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let old = Manifest::cluster();
    let fewer = old.with("MachineDeployment spec>replicas 4\nMachineDeployment spec>minReadySeconds 9");
    let changes = row(plan(&old, &fewer), "workers").changes;
    let actions: Vec<String> =
        changes.iter().map(|change| format!("{} {}", change.field, change.action.word())).collect();
    assert_eq!(actions, ["spec.replicas shrink", "spec.minReadySeconds update"]);
    let pinned = old.with(&format!("{key}-min-size '2'\n{key}-max-size '9'"));
    assert_eq!(row(plan(&pinned, &pinned.with("MachineDeployment spec>replicas 8")), "workers").machines.added, 2);
}

#[test]
fn a_cluster_with_one_reference_has_that_judged() {
    let old = Manifest::cluster().with("Cluster spec>controlPlaneRef\nKubeadmControlPlane");
    check(&old, &[("AWSCluster spec>region us-east-1", "farm=blocked")]);
}

#[test]
fn what_excuses_a_count_or_a_quantity_excuses_no_other_field() {
    let key = "MachineDeployment metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let (zone, verbosity) =
        ("MachineDeployment spec>template>spec>failureDomain", "KubeadmControlPlane spec>kubeadmConfigSpec>verbosity");
    let old = Manifest::cluster().with(&format!("{key}-min-size '1'\n{key}-max-size '6'\n{zone} 1k\n{verbosity} 1"));
    check(
        &old,
        &[
            (zone, "farm-workers=roll"),
            (&format!("{zone} '1000'"), "farm-workers=roll"),
            (verbosity, "farm-masters=roll"),
            ("MachineDeployment metadata>labels>cluster.x-k8s.io/cluster-name other", "farm-workers=update"),
        ],
    );
}

#[test]
fn a_field_that_no_schema_has_is_unknown_when_it_goes_unless_a_server_wrote_it() {
    let (old, new) = (Manifest::cluster().with("MachineDeployment spec>colour red"), Manifest::cluster());
    let says_so =
        |old| row(plan(old, &new), "workers").notes.iter().any(|note| matches!(note, Note::NoSuchField { .. }));
    assert!(says_so(&old));
    assert!(!says_so(&old.installed()));
}
