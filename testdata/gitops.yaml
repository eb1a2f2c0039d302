apiVersion: v1
kind: Namespace
metadata: {name: tenant-a}
---
apiVersion: apps.cozystack.io/v1alpha1
kind: Kubernetes
metadata: {name: a, namespace: tenant-a}
spec: {}
---
apiVersion: apps.cozystack.io/v1alpha1
kind: KubernetesNodes
metadata: {name: a-gpu, namespace: tenant-a}
spec: {cluster: a}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: b, namespace: flux-system}
spec:
  releaseName: kubernetes-b
  targetNamespace: tenant-b
  valuesFrom: [{kind: Secret, name: cozystack-values}]
  values:
    nodeGroups: {web: {maxReplicas: 2}}
