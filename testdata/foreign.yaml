# A pool from some other chart, on a provider that poolctl doesn't know.
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: shop-workers, namespace: shop}
spec:
  clusterName: shop
  replicas: 4
  template:
    metadata:
      labels: {tier: web}
    spec:
      clusterName: shop
      version: v1.33.4
      failureDomain: zone-a
      nodeDrainTimeout: 5m
      bootstrap:
        configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: join}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSMachineTemplate, name: aws-1}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: aws-1, namespace: shop}
spec: {template: {spec: {instanceType: t3.large}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: join, namespace: shop}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {max-pods: "50"}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata: {name: shop-unhealthy, namespace: shop}
spec:
  clusterName: shop
  maxUnhealthy: 40%
  selector: {matchLabels: {cluster.x-k8s.io/deployment-name: shop-workers}}
