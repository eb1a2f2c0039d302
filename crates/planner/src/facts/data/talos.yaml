source: siderolabs/cluster-api-bootstrap-provider-talos v0.6.12 and cluster-api-control-plane-provider-talos v0.5.12
provider: talos
holdsFor: {since: v0.5, below: v0.7}
kinds:
  - kind: TalosConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [api/v1alpha3/talosconfigtemplate_webhook.go]
    rules: &immutable [{fields: [""], action: blocked}]
    secrets: &secrets [data, strategicPatches, configPatches.*.value]
    fields: &config {configPatches: {op, path, value}, data, generateType, hostname: {source}, strategicPatches, talosVersion}
    configFile:
      field: data
      patches: [configPatches, strategicPatches]
      runtime: [machine.token, machine.ca, machine.network.nameservers, machine.network.extraHostEntries.*.ip, cluster.id,
        cluster.secret, cluster.token, cluster.ca]
      public: [version, persist, machine.type, machine.features, machine.install, machine.network.searchDomains,
        machine.network.extraHostEntries, machine.nodeLabels, machine.registries.mirrors, machine.kubelet.image,
        machine.kubelet.extraConfig, cluster.clusterName, cluster.controlPlane, cluster.network, cluster.discovery]
      whenEdited: the Talos template is immutable, so even new machines get the old one
      whenRaced: >-
        the roll starts before the Job has replaced the Talos template, so new machines can boot the old configuration:
        set nodeUpdates: replace
      whenMissing: the old side has no Talos template, so that was not compared

  - kind: TalosConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [api/v1alpha3/talosconfig_webhook.go]
    rules: *immutable
    secrets: *secrets
    fields: *config

  - kind: TalosControlPlane
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    checked: [controllers/controlplane.go, api/v1alpha3/taloscontrolplane_webhook.go]
    rules:
      - fields: [version, controlPlaneConfig.controlplane]
        action: stale
        when: {field: rolloutStrategy.type, is: OnDelete}
        why: under OnDelete a machine is replaced only when you delete it
      - {fields: [version, controlPlaneConfig.controlplane], action: roll}
      - fields: [rolloutStrategy.type]
        action: unknown
        when: {field: rolloutStrategy.type, isNot: OnDelete}
        why: machines that OnDelete left out of date are now replaced
      - {fields: [rolloutStrategy], action: update}
      - {fields: [controlPlaneConfig.init], action: stale}
    emptyLists: [controlPlaneConfig.controlplane]
    defaults: {rolloutStrategy.type: RollingUpdate, rolloutStrategy.rollingUpdate.maxSurge: 1}
    secrets: [controlPlaneConfig.*.data, controlPlaneConfig.*.strategicPatches, controlPlaneConfig.*.configPatches.*.value]
    fields: {replicas, version, infrastructureTemplate, controlPlaneConfig: {init: *config, controlplane: *config},
      rolloutStrategy: {type, rollingUpdate: {maxSurge}}}
