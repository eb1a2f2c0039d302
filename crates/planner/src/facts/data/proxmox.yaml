source: ionos-cloud/cluster-api-provider-proxmox v0.9.0
provider: proxmox
holdsFor: {since: v0.7, below: v0.10}
kinds:
  - kind: ProxmoxMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [internal/webhook/proxmoxmachinetemplate_webhook.go]
    rules:
      - {fields: [""], versions: {since: v0.8.0}, action: blocked}
      - {fields: [""], action: stale}
    metadata: blocked
    metadataVersions: {since: v0.8.0}
    defaults: &machineDefaults
      full: true
      templateSelector.matchPolicy: exact
      network.default.model: virtio
      network.additionalDevices.*.model: virtio
      network.networkDevices.*.model: virtio
      network.networkDevices.*.name: net0
    size: &machineSize
      cpus: [{product: [numCores, numSockets]}]
      memory: [{sum: [memoryMiB], unit: Mi}]
      disk: [{sum: [disks.bootVolume.sizeGb], unit: Gi}]
    fields: &machine {allowedNodes, checks, description, disks, format, full, memoryMiB, metadataSettings, network, numCores,
      numSockets, pool, providerID, snapName, sourceNode, storage, tags, target, templateID, templateSelector, virtualMachineID,
      vmIDRange}

  - kind: ProxmoxMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/webhook/proxmoxmachine_webhook.go, api/v1alpha2/proxmoxmachine_types.go]
    rules:
      - {fields: [tags], action: blocked}
      - {fields: [disks.bootVolume], change: [edited], action: blocked}
    defaults: *machineDefaults
    filled: [providerID, virtualMachineID]
    size: *machineSize
    fields: *machine

  - kind: ProxmoxCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhook/proxmoxcluster_webhook.go, internal/controller/proxmoxcluster_controller.go, pkg/scope/cluster.go,
      pkg/kubernetes/ipam/ipam.go, internal/service/vmservice/vm.go, internal/service/vmservice/find.go,
      internal/service/vmservice/ip.go, internal/service/vmservice/bootstrap.go]
    rules:
      - fields: [credentialsRef]
        action: unknown
        why: a machine fails if another VM has its ID, so check that the new Secret reaches the same Proxmox cluster and VMs
      - {fields: [allowedNodes, schedulerHints], action: update}
      - {fields: [dnsServers, ipv4Config, ipv6Config, controlPlaneEndpoint], action: stale}
    defaults: {externalManagedControlPlane: false, ipv4Config.metric: 100, ipv6Config.metric: 100,
      zoneConfig.*.ipv4Config.metric: 100, zoneConfig.*.ipv6Config.metric: 100}
    filled: [controlPlaneEndpoint, cloneSpec]
    fields: {allowedNodes, cloneSpec, controlPlaneEndpoint, credentialsRef, dnsServers, externalManagedControlPlane, ipv4Config,
      ipv6Config, schedulerHints, zoneConfig}
