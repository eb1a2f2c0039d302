source: k3s-io/cluster-api-k3s v0.3.1
provider: k3s
holdsFor: {since: v0.3, below: v0.4}
kinds:
  - kind: KThreesConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/api/v1beta2/kthreesconfigtemplate_webhook.go]
    rules: &stale [{fields: [""], action: stale}]
    secrets: &secrets [files.*.content, preK3sCommands, postK3sCommands]
    reads: &reads
      - {kind: Secret, group: "", name: files.*.contentFrom.secret.name, key: files.*.contentFrom.secret.key, action: stale}
    fields: &config {agentConfig, files, postK3sCommands, preK3sCommands, serverConfig, version}

  - kind: KThreesConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/api/v1beta2/kthreesconfig_webhook.go]
    rules: *stale
    filled: [version, serverConfig.disableCloudController, serverConfig.cloudProviderName]
    secrets: *secrets
    reads: *reads
    fields: *config

  - kind: KThreesControlPlane
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    checked: [pkg/machinefilters/machine_filters.go, pkg/k3s/control_plane.go, controlplane/api/v1beta2/kthreescontrolplane_webhook.go]
    rules:
      - {fields: [kthreesConfigSpec.version], action: none}
      - {fields: [version, kthreesConfigSpec], action: roll}
      - {fields: [upgradeAfter], action: update, change: [removed]}
      - {fields: [upgradeAfter], action: roll, why: machines older than that time are replaced once it has passed}
      - fields: [machineTemplate.metadata, machineTemplate.nodeDeletionTimeout, machineTemplate.nodeVolumeDetachTimeout,
          nodeDrainTimeout, remediationStrategy]
        action: update
    defaults:
      kthreesConfigSpec.serverConfig.disableCloudController: true
      kthreesConfigSpec.serverConfig.cloudProviderName: external
    secrets: [kthreesConfigSpec.files.*.content, kthreesConfigSpec.preK3sCommands, kthreesConfigSpec.postK3sCommands]
    reads:
      - {kind: Secret, group: "", action: stale,
        name: kthreesConfigSpec.files.*.contentFrom.secret.name, key: kthreesConfigSpec.files.*.contentFrom.secret.key}
    versions:
      v1beta1:
        fields: {replicas, version, upgradeAfter, kthreesConfigSpec: *config, remediationStrategy, infrastructureTemplate,
          nodeDrainTimeout, machineTemplate: {metadata}}
      v1beta2:
        fields: {replicas, version, rolloutAfter, kthreesConfigSpec: *config, remediationStrategy,
          machineTemplate: {metadata, infrastructureRef, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout}}
        moves:
          rolloutAfter: upgradeAfter
          machineTemplate.infrastructureRef: infrastructureTemplate
          machineTemplate.nodeDrainTimeout: nodeDrainTimeout
