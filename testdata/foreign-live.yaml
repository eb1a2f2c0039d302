# foreign.yaml as a v1beta2 server with webhooks would return it.
apiVersion: v1
kind: List
items:
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineDeployment
  metadata:
    name: shop-workers
    namespace: shop
    uid: "1"
    labels: {cluster.x-k8s.io/cluster-name: shop, app.kubernetes.io/managed-by: Helm}
    annotations: {machinedeployment.clusters.x-k8s.io/revision: "1", meta.helm.sh/release-name: shop, note: by hand}
  spec:
    clusterName: shop
    replicas: 4
    rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
    selector: {matchLabels: {cluster.x-k8s.io/cluster-name: shop, cluster.x-k8s.io/deployment-name: shop-workers}}
    template:
      metadata:
        labels: {tier: web, cluster.x-k8s.io/cluster-name: shop, cluster.x-k8s.io/deployment-name: shop-workers}
      spec:
        clusterName: shop
        version: v1.33.4
        failureDomain: zone-a
        deletion: {nodeDrainTimeoutSeconds: 300}
        bootstrap:
          configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: join}
        infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSMachineTemplate, name: aws-1}
  status: {replicas: 4}
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  kind: AWSMachineTemplate
  metadata: {name: aws-1, namespace: shop, uid: "2"}
  spec: {template: {metadata: {}, spec: {instanceType: t3.large, ami: {}, cloudInit: {secureSecretsBackend: secrets-manager}}}}
- apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
  kind: KubeadmConfigTemplate
  metadata: {name: join, namespace: shop, uid: "3"}
  spec:
    template:
      spec:
        format: cloud-config
        joinConfiguration:
          discovery: {}
          nodeRegistration: {imagePullPolicy: IfNotPresent, kubeletExtraArgs: [{name: max-pods, value: "50"}]}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachineHealthCheck
  metadata: {name: shop-unhealthy, namespace: shop, uid: "4"}
  spec:
    clusterName: shop
    checks: {nodeStartupTimeoutSeconds: 600}
    remediation: {triggerIf: {unhealthyLessThanOrEqualTo: 40%}}
    selector: {matchLabels: {cluster.x-k8s.io/deployment-name: shop-workers}}
