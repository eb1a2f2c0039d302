//! Providers' rules that hold only for some changes, and what a cloud does about a MachinePool.

use super::{Action, Manifest, check, plan, row};

const GROUP: &str = "AWSManagedMachinePool spec";
const MANAGED_OUTSIDE: &str = "MachinePool metadata>annotations>cluster.x-k8s.io/replicas-managed-by external";

/// The cluster, where the infrastructure of its MachinePool is a `kind` with `spec`.
fn with_group(kind: &str, spec: &str) -> Manifest {
    Manifest::cluster().with(&format!(
        "{GROUP} {spec}\nAWSManagedMachinePool kind {kind}\nMachinePool spec>template>spec>infrastructureRef>kind {kind}"
    ))
}

#[test]
fn a_rule_may_depend_on_another_field() {
    let edit = "AWSMachinePool spec>awsLaunchTemplate>instanceType t3.large";
    check(&with_group("AWSMachinePool", "{maxSize: 9}"), &[(edit, "farm-managed=roll")]);
    let without_refresh = with_group("AWSMachinePool", "{maxSize: 9, refreshPreferences: {disable: true}}");
    check(&without_refresh, &[(edit, "farm-managed=stale")]);

    let tag = format!("{GROUP}>additionalTags>team a");
    check(&Manifest::cluster(), &[(&tag, "farm-managed=update")]);
    check(&Manifest::cluster().with(&format!("{GROUP}>awsLaunchTemplate>name a")), &[(&tag, "farm-managed=roll")]);

    let deallocate = "AzureManagedMachinePool spec>scaleDownMode Deallocate";
    let aks = with_group("AzureManagedMachinePool", "{mode: User}");
    check(&aks, &[(deallocate, "farm-managed=update")]);
    check(&aks.with(deallocate), &[("AzureManagedMachinePool spec>scaleDownMode Delete", "farm-managed=unknown")]);
}

#[test]
fn a_rule_may_depend_on_whether_a_field_comes_goes_or_grows() {
    let network = "AWSCluster spec>network>vpc>id";
    check(&Manifest::cluster(), &[(&format!("{network} a"), "farm=unknown")]);
    check(&Manifest::cluster().with(&format!("{network} a")), &[(&format!("{network} b"), "farm=blocked")]);
    let count = "AzureASOManagedMachinePool spec>resources>0>spec>maxCount";
    check(
        &with_group("AzureASOManagedMachinePool", "{resources: [{spec: {maxCount: 5}}]}"),
        &[(&format!("{count} 6"), "farm-managed=update"), (&format!("{count} 4"), "farm-managed=shrink")],
    );
}

#[test]
fn a_count_that_the_cloud_sets_is_bounded_by_the_clouds_own_limits() {
    let (fewer, lower_limit) = ("MachinePool spec>replicas 1", format!("{GROUP}>scaling>maxSize 5"));
    let managed = Manifest::cluster().with(MANAGED_OUTSIDE);
    check(&managed, &[(fewer, "farm-managed=update")]);
    assert_eq!(row(plan(&managed, &managed.with(&lower_limit)), "managed").action(), Action::Shrink);

    let unbounded = Manifest::cluster().with(&format!("{GROUP}>scaling"));
    check(&unbounded, &[(fewer, "farm-managed=shrink")]);
    check(&unbounded.with(MANAGED_OUTSIDE), &[(fewer, "farm-managed=update")]);

    let key = "MachinePool metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group";
    let autoscaled =
        Manifest::cluster().with(&format!("MachinePool spec>replicas\n{key}-min-size '1'\n{key}-max-size '7'"));
    assert_eq!(row(plan(&autoscaled, &autoscaled.with(&lower_limit)), "managed").machines.removed, 2);
}

#[test]
fn a_machine_pools_provider_decides_what_its_bootstrap_and_zones_do() {
    let config = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: join}";
    let shared = Manifest::cluster().with(&format!("MachinePool spec>template>spec>bootstrap {{configRef: {config}}}"));
    check(
        &shared,
        &[
            ("KubeadmConfigTemplate spec>template>spec>verbosity 3", "farm-managed=roll farm-workers=stale"),
            ("Secret stringData>login other", "farm-managed=roll farm-workers=stale"),
            ("MachinePool spec>failureDomains [a]", "farm-managed=unknown"),
        ],
    );
}

#[test]
fn an_empty_map_of_an_unknown_kind_may_be_a_choice() {
    check(
        &with_group("MoonMachinePool", "{size: 1}"),
        &[("MoonMachinePool spec>spot {}", "farm-managed=unknown"), ("MoonMachinePool spec>labels {}", "")],
    );
}

#[test]
fn a_talos_template_that_one_side_lacks_is_unknown() {
    let talos = "apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3, kind: TalosConfigTemplate";
    let whole = Manifest::cluster()
        .with(&format!("MachineDeployment spec>template>spec>bootstrap>configRef {{{talos}, name: node}}"))
        .and(&format!("{{{talos}, metadata: {{name: node, namespace: team}}, spec: {{template: {{spec: {{generateType: worker}}}}}}}}"));
    check(
        &whole,
        &[
            ("TalosConfigTemplate", "farm-workers=unknown"),
            ("TalosConfigTemplate spec>template>spec>talosVersion v1.11", "farm-workers=blocked"),
            (
                "TalosConfigTemplate\nMachineDeployment spec>template>spec>bootstrap>configRef>name next",
                "farm-workers=roll",
            ),
        ],
    );
    assert_eq!(row(plan(&whole.with("TalosConfigTemplate"), &whole), "workers").action(), Action::Unknown);
}

#[test]
fn an_upgrade_of_aks_is_unknown_only_where_its_nodes_may_follow() {
    let kind = "AzureASOManagedControlPlane";
    for (channel, wanted) in [("none", ""), ("stable", "farm=unknown")] {
        let spec = format!(
            "{{version: v1.32.6, resources: [{{}}, {{spec: {{autoUpgradeProfile: {{upgradeChannel: {channel}}}}}}}]}}"
        );
        let head = format!("apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: {kind}");
        let old = Manifest::cluster()
            .with(&format!("KubeadmControlPlane\nCluster spec>controlPlaneRef {{{head}, name: aks}}"))
            .and(&format!("{{{head}, metadata: {{name: aks, namespace: team}}, spec: {spec}}}"));
        check(&old, &[(&format!("{kind} spec>version v1.32.7"), wanted)]);
    }
}
