source: rancher/cluster-api-provider-rke2 v0.25.0
provider: rke2
holdsFor: {since: v0.25, below: v0.26}
kinds:
  - kind: RKE2ConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/api/v1beta2/rke2configtemplate_webhook.go]
    rules: &stale [{fields: [""], action: stale}]
    defaults: &defaults {agentConfig.format: cloud-config}
    secrets: &secrets [files.*.content, preRKE2Commands, postRKE2Commands, agentConfig.additionalUserData, agentConfig.*.extraEnv]
    reads: &reads
      - &secretFile {kind: Secret, group: "", name: files.*.contentFrom.secret.name, key: files.*.contentFrom.secret.key, action: stale}
      - &mapFile {kind: ConfigMap, group: "", name: files.*.contentFrom.configMap.name, key: files.*.contentFrom.configMap.key,
        action: stale}
      - &registryAuth {kind: Secret, group: "", name: privateRegistriesConfig.configs.*.authSecret.name, action: stale}
    fields: &config {agentConfig, files, gzipUserData, postRKE2Commands, preRKE2Commands, privateRegistriesConfig}

  - kind: RKE2Config
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/api/v1beta2/rke2config_webhook.go]
    rules: *stale
    defaults: *defaults
    secrets: *secrets
    reads: *reads
    fields: *config

  - kind: RKE2ControlPlane
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    checked: [pkg/rke2/machine_filters.go, controlplane/api/v1beta2/rke2controlplane_webhook.go]
    rules:
      - fields: [version, serverConfig, agentConfig, files, preRKE2Commands, postRKE2Commands, privateRegistriesConfig, gzipUserData]
        action: roll
      - {fields: [registrationMethod], action: blocked, change: [edited, removed]}
      - {fields: [registrationMethod, registrationAddress, manifestsConfigMapReference], action: stale}
      - fields: [machineTemplate.metadata, machineTemplate.nodeDrainTimeout, machineTemplate.nodeDeletionTimeout,
          machineTemplate.nodeVolumeDetachTimeout, nodeDrainTimeout, remediationStrategy, rolloutStrategy]
        action: update
    defaults:
      agentConfig.format: cloud-config
      machineTemplate.nodeDrainTimeout: 2m
      machineTemplate.nodeDeletionTimeout: 10s
      machineTemplate.nodeVolumeDetachTimeout: 5m
    secrets: [files.*.content, preRKE2Commands, postRKE2Commands, agentConfig.additionalUserData, agentConfig.*.extraEnv,
      serverConfig.*.extraEnv, serverConfig.etcd.customConfig.extraEnv]
    reads:
      - *secretFile
      - *mapFile
      - *registryAuth
      - {kind: Secret, group: "", name: serverConfig.auditPolicySecret.name, action: stale}
      - {kind: ConfigMap, group: "", name: serverConfig.cloudProviderConfigMap.name, action: stale}
      - {kind: ConfigMap, group: "", name: manifestsConfigMapReference.name, action: stale}
    versions:
      v1beta1:
        fields: {agentConfig, files, gzipUserData, infrastructureRef, machineTemplate, manifestsConfigMapReference,
          nodeDrainTimeout, postRKE2Commands, preRKE2Commands, privateRegistriesConfig, registrationAddress, registrationMethod,
          remediationStrategy, replicas, rolloutStrategy, serverConfig, version}
      v1beta2:
        fields: {agentConfig, files, gzipUserData, machineTemplate, manifestsConfigMapReference, postRKE2Commands,
          preRKE2Commands, privateRegistriesConfig, registrationAddress, registrationMethod, remediationStrategy, replicas,
          rolloutStrategy, serverConfig, version}
        moves:
          machineTemplate.spec.infrastructureRef: machineTemplate.infrastructureRef
          machineTemplate.spec.deletion.nodeDrainTimeoutSeconds: machineTemplate.nodeDrainTimeout
          machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds: machineTemplate.nodeDeletionTimeout
          machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds: machineTemplate.nodeVolumeDetachTimeout
