# What an edit of Rancher's provisioning Cluster does, read from rancher/rancher 59bd052e44, in
# pkg/controllers/provisioningv2/provisioningcluster and pkg/capr/planner. A field that no rule has is `unknown`.
# A field starts with `pool` for an entry of `machinePools`, and with `cluster` for the rest of the spec.

- fields: [cluster.kubernetesVersion]
  why: Rancher upgrades each node in place, and replaces no machine
- fields: [pool.labels, pool.taints, cluster.agentEnvVars, cluster.localClusterAuthEndpoint, cluster.rkeConfig.machineGlobalConfig,
    cluster.rkeConfig.machineSelectorConfig, cluster.rkeConfig.machineSelectorFiles, cluster.rkeConfig.registries,
    cluster.rkeConfig.chartValues, cluster.rkeConfig.additionalManifest, cluster.rkeConfig.etcd, cluster.rkeConfig.networking,
    cluster.rkeConfig.provisionGeneration, cluster.rkeConfig.rotateCertificates, cluster.rkeConfig.rotateEncryptionKeys]
  why: Rancher restarts Kubernetes on the nodes that this concerns, and replaces no machine
- fields: [pool.displayName, pool.drainBeforeDelete, pool.drainBeforeDeleteTimeout, pool.hostnameLengthLimit, pool.rollingUpdate,
    pool.machineDeploymentLabels, pool.cloudCredentialSecretName, cluster.cloudCredentialSecretName,
    cluster.rkeConfig.machinePoolDefaults, cluster.rkeConfig.upgradeStrategy, cluster.rkeConfig.etcdSnapshotCreate]
