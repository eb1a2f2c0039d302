# Laid over a Cozystack example, this uses the extensions.
poolctl: {extensions: true, keepTemplates: true}
maxNodeProvisionTime: 30m
nodeHealthCheck: {readyUnknownTimeout: 5m, readyFalseTimeout: 10m}
nodeGroups:
  edge:
    resources: {cpu: 2, memory: 4Gi}
    podCpuLimit: 3
    podCpuRequest: 500m
    logSerialConsole: true
    labels: {zone: "1", node.cluster.x-k8s.io/public: "yes"}
    taints: [{key: edge, effect: NoSchedule}, {key: a, value: "no", effect: NoExecute}]
  fixed:
    replicas: 2
    nodeUpdates: replace
