//! What a roll would run into, with a second API server as the workload cluster.

use serde_json::{Value, json};

use crate::support::Dir;
use crate::support::server::Server;

const POOL: &str = "kubernetes-demo-gpu";

fn create(dir: &Dir, object: &Value) {
    dir.write("object.json", object.to_string());
    dir.sh("kubectl create -f object.json").ok();
}

fn pod(name: &str, node: &str, owners: Value) -> Value {
    let metadata = json!({"name": name, "labels": {"app": "db"}, "ownerReferences": owners});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": node, "containers": [{"name": "db", "image": "db"}]}})
}

fn volume(name: &str, node: &str) -> Value {
    let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]});
    let spec = json!({
        "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "local": {"path": "/data"},
        "claimRef": {"namespace": "default", "name": name}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    });
    json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec})
}

/// A pool at rest, with one machine that took three minutes to become the node `worker`.
fn install_pool(dir: &Dir) {
    dir.sh("poolctl template -f examples/pool.yaml | kubectl apply -f -").ok();
    let labels = json!({"cluster.x-k8s.io/deployment-name": POOL});
    let spec = json!({"clusterName": "kubernetes-demo", "bootstrap": {}, "infrastructureRef": {}});
    create(
        dir,
        &json!({"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Machine", "metadata": {"name": "one", "labels": labels}, "spec": spec}),
    );
    let created = dir.sh("kubectl get machine one -o jsonpath={.metadata.creationTimestamp}").ok().out;
    let healthy = dir.sh(&format!("date -u -d '{created} + 3 minutes' +%FT%TZ")).ok().out;
    let conditions = json!([{"type": "NodeHealthy", "status": "True", "lastTransitionTime": healthy.trim()}]);
    dir.sh(&format!("kubectl scale machinedeployment {POOL} --replicas=1")).ok();
    let generation =
        dir.sh(&format!("kubectl get machinedeployment {POOL} -o json")).json()["metadata"]["generation"].clone();
    let at_rest = json!({"observedGeneration": generation, "replicas": 1, "readyReplicas": 1, "updatedReplicas": 1, "availableReplicas": 1});
    let statuses = [
        ("machine one".to_owned(), json!({"nodeRef": {"name": "worker"}, "conditions": conditions})),
        (format!("machinedeployment {POOL}"), at_rest),
    ];
    for (object, status) in statuses {
        dir.sh(&format!("kubectl patch {object} --subresource=status --type=merge -p '{}'", json!({"status": status})))
            .ok();
    }
}

#[test]
fn a_roll_names_what_would_block_a_drain_or_be_lost() {
    let (dir, _management) = crate::cluster();
    install_pool(&dir);
    let workload = Dir::new();
    let _workload = Server::start(&workload, &[]);
    let roll = format!(
        "plan -f examples/pool.yaml --set diskSize=200Gi --live --deny risk -o json --workload-kubeconfig {}",
        workload.path("kubeconfig").display()
    );
    let risks = |status| -> Vec<String> {
        let row = dir.run(&roll).exits(status).pool("gpu");
        assert_eq!(row["estimate"]["seconds"], 180, "{row}");
        row["risks"].as_array().unwrap().iter().map(|risk| format!("{} {}", risk["reason"], risk["message"])).collect()
    };
    assert!(matches!(&risks(1)[..], [only] if only.contains("notChecked")));

    // Healthy: the budget has room, and the volume and the bare pod are on a node that stays.
    let set = json!([{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "1", "controller": true}]);
    workload
        .sh("kubectl create serviceaccount default && kubectl create pdb db --selector=app=db --min-available=2")
        .ok();
    create(&workload, &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}}));
    for object in [
        pod("db-0", "worker", set.clone()),
        pod("db-1", "other", set),
        pod("spare", "other", json!([])),
        volume("far", "other"),
    ] {
        create(&workload, &object);
    }
    assert_eq!(risks(0), [""; 0]);

    workload.sh(r#"kubectl patch pdb db --type=merge -p '{"spec": {"minAvailable": "100%"}}'"#).ok();
    create(&workload, &volume("near", "worker"));
    create(&workload, &pod("debug", "worker", json!([])));
    let found = risks(1);
    let expected = [("disruptionBudget", "default/db"), ("localVolume", "default/near"), ("barePod", "default/debug")];
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (risk, (reason, object)) in found.iter().zip(expected) {
        assert!(risk.contains(reason) && risk.contains(object), "{risk}");
    }
}
