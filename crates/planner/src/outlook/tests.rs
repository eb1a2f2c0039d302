use poolctl_base::yaml;

use super::*;

fn object(text: &str) -> Object {
    Object::parsed(yaml::load_text("", text).unwrap(), "")
}

/// A machine of `web` on the node of its own name, which became healthy at `healthy` past twelve.
fn machine(name: &str, healthy: &str) -> Object {
    let condition =
        |name, time| format!("{{type: {name}, status: 'True', lastTransitionTime: '2030-01-01T12:{time}Z'}}");
    let conditions = [
        condition("BootstrapReady", "01:00"),
        condition("InfrastructureReady", "02:00"),
        condition("NodeHealthy", healthy),
    ];
    object(&format!(
        "{{kind: Machine, metadata: {{name: {name}, namespace: n, creationTimestamp: '2030-01-01T12:00:00Z', \
         labels: {{{}: web}}}}, status: {{nodeRef: {{name: {name}}}, conditions: [{}]}}}}",
        keys::DEPLOYMENT_NAME,
        conditions.join(", ")
    ))
}

const AT_REST: &str = "replicas: 3, readyReplicas: 3, updatedReplicas: 3";

/// The outlook for a roll of three machines.
fn outlook(spec: &str, status: &str, workload: &[&str]) -> Outlook {
    let pool = object(&format!(
        "{{kind: MachineDeployment, metadata: {{name: web, namespace: n, generation: 1}}, spec: {{replicas: 3, {spec}}}, \
         status: {{observedGeneration: 1, {status}}}}}"
    ));
    let objects = Objects::new(vec![pool.clone(), machine("a", "04:00"), machine("b", "05:00"), machine("c", "50:00")]);
    let time = humantime::parse_rfc3339("2030-01-02T00:00:00Z").unwrap();
    let mut found = Findings::default();
    found.actions.insert(Action::Roll);
    found.machines.replaced = 3;
    let workloads = [Workload(Objects::new(workload.iter().copied().map(object).collect()))];
    let running = Running::new(&objects, Moment { time, patience: status::PATIENCE, has_all_templates: false });
    running.outlook(&OwnerId::of(&pool, ""), &found, None, if workload.is_empty() { &[] } else { &workloads })
}

#[test]
fn a_pool_that_is_not_at_rest_is_a_risk() {
    let risks = |status| outlook("", status, &[]).risks;
    assert!(risks(AT_REST).is_empty());
    assert!(matches!(
        risks("replicas: 3, readyReplicas: 3, updatedReplicas: 1")[..],
        [Risk::AlreadyRolling { up_to_date: Some(1), of: 3 }]
    ));
    assert!(matches!(
        risks("replicas: 3, readyReplicas: 2, updatedReplicas: 3")[..],
        [Risk::ShortOfMachines { ready: 2, desired: 3 }]
    ));
    assert!(matches!(risks("replicas: 3, failureMessage: no quota")[..], [Risk::Stuck(_)]));
}

#[test]
fn an_estimate_follows_the_strategy_and_leaves_out_a_node_that_recovered() {
    let minutes = |spec| outlook(spec, AT_REST, &[]).estimate.map(|estimate| estimate.total().as_secs() / 60);
    assert_eq!(outlook("", AT_REST, &[]).estimate.unwrap().measured, 2);
    assert_eq!(minutes(""), Some(12));
    assert_eq!(minutes("minReadySeconds: 60"), Some(15));
    assert_eq!(minutes("strategy: {rollingUpdate: {maxSurge: 34%}}"), Some(8));
    assert_eq!(minutes("rollout: {strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 1}}}"), Some(4));
    assert_eq!(minutes("strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}"), Some(12));
    assert_eq!(minutes("strategy: {type: OnDelete}"), None);
}

fn pod(name: &str, node: &str, owner: &str) -> String {
    let owners = if owner.is_empty() { String::new() } else { format!("{{kind: {owner}, controller: true}}") };
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: w, labels: {{app: db}}, ownerReferences: [{owners}]}}, spec: {{nodeName: {node}}}}}"
    )
}

fn budget(name: &str, limit: &str) -> String {
    format!(
        "{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}, namespace: w}}, spec: {{selector: {{matchLabels: {{app: db}}}}, {limit}}}}}"
    )
}

const NODE: &str = "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {zone: z, lvm/node: a}}}";

#[test]
fn a_budget_is_a_risk_only_if_it_can_never_allow_an_eviction() {
    let (here, elsewhere) = (pod("one", "a", "StatefulSet"), pod("two", "x", "StatefulSet"));
    let limits = [
        ("maxUnavailable: 0", 1),
        ("maxUnavailable: 0%", 1),
        ("maxUnavailable: 1%", 0),
        ("minAvailable: 2", 1),
        ("minAvailable: 1", 0),
        ("minAvailable: 51%", 1),
        ("minAvailable: 50%", 0),
    ];
    for (limit, risks) in limits {
        assert_eq!(outlook("", AT_REST, &[&here, &elsewhere, &budget("b", limit)]).risks.len(), risks, "{limit}");
    }
    let (strict, lax) = (budget("b", "maxUnavailable: 0"), budget("c", "maxUnavailable: 1"));
    assert!(outlook("", AT_REST, &[&pod("one", "a", "DaemonSet"), &elsewhere, &strict]).risks.is_empty());
    assert!(matches!(
        outlook("", AT_REST, &[&here, &lax, &budget("d", "maxUnavailable: 1")]).risks[..],
        [Risk::SeveralBudgets(_)]
    ));
}

#[test]
fn a_volume_is_a_risk_only_if_it_is_on_a_node_that_goes() {
    let cases = [
        ("local", "kubernetes.io/hostname", "a", 1),
        ("local", "kubernetes.io/hostname", "x", 0),
        ("csi", "lvm/node", "a", 1),
        ("csi", "zone", "z", 0),
    ];
    for (source, key, value, risks) in cases {
        let volume = format!(
            "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: v}}, spec: {{{source}: {{}}, claimRef: {{name: data}}, \
             nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: {key}, operator: In, values: [{value}]}}]}}]}}}}}}}}"
        );
        assert_eq!(outlook("", AT_REST, &[NODE, &volume]).risks.len(), risks, "{source} {key} {value}");
    }
}

#[test]
fn a_pod_without_a_controller_is_a_risk_and_so_is_another_cluster() {
    assert!(matches!(outlook("", AT_REST, &[&pod("one", "a", "")]).risks[..], [Risk::BarePod { .. }]));
    assert!(outlook("", AT_REST, &[NODE, &pod("one", "x", "")]).risks.is_empty());
    let namesake = "{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {cluster.x-k8s.io/machine: other}}}";
    assert!(matches!(outlook("", AT_REST, &[namesake]).risks[..], [Risk::NodesNotFound]));
}

#[test]
fn a_drain_timeout_is_noted_if_it_is_short_or_overrides_a_budget() {
    let noted = |timeout, workload: &[&str]| {
        outlook(&format!("template: {{spec: {{nodeDrainTimeout: {timeout}}}}}"), AT_REST, workload)
            .short_drain
            .is_some()
    };
    assert!(noted("10s", &[]) && !noted("10m", &[]) && !noted("0s", &[]));
    assert!(noted("10m", &[&pod("one", "a", "ReplicaSet"), &budget("b", "maxUnavailable: 0")]));
}
