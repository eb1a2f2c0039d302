source: kubernetes-sigs/cluster-api-provider-vsphere v1.16.1
provider: vsphere
holdsFor: {since: v1.16, below: v1.17}
kinds:
  - kind: VSphereMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [internal/webhooks/vspheremachinetemplate.go, pkg/services/govmomi/vcenter/clone.go]
    rules: &immutable [{fields: [""], action: blocked}]
    defaults: {powerOffMode: hard}
    secrets: &secrets [customVMXKeys]
    size: &size
      cpus: [{sum: [numCPUs], atLeast: 2}, {value: 2}]
      memory: [{sum: [memoryMiB], unit: Mi}, {value: 2048Mi}]
      disk: [{sum: [diskGiB, additionalDisksGiB.*, dataDisks.*.sizeGiB], unit: Gi}]
      gpus: [{count: [pciDevices]}]
    versions: &versions
      v1beta1:
        fields: {additionalDisksGiB, cloneMode, cryptoKeyID, cryptoProfile, customVMXKeys, datacenter, dataDisks: {name,
          provisioningMode, sizeGiB}, datastore, diskGiB, failureDomain, folder, ftEncryptionMode, guestSoftPowerOffTimeout,
          hardwareVersion, memoryMiB, migrateEncryption, namingStrategy: {template}, nestedHV, network: {devices:
          {addressesFromPools: {apiGroup, kind, name}, deviceName, dhcp4, dhcp4Overrides: {hostname, routeMetric, sendHostname,
          useDNS, useDomains, useHostname, useMTU, useNTP, useRoutes}, dhcp6, dhcp6Overrides: {hostname, routeMetric,
          sendHostname, useDNS, useDomains, useHostname, useMTU, useNTP, useRoutes}, gateway4, gateway6, ipAddrs, macAddr, mtu,
          nameservers, networkName, routes: {metric, to, via}, searchDomains, skipIPAllocation}, preferredAPIServerCidr, routes:
          {metric, to, via}}, numCoresPerSocket, numCPUs, os, pciDevices: {customLabel, deviceId, vGPUProfile, vendorId},
          powerOffMode, providerID, resourcePool, resources: {limits: {cpu, memory}, requests: {cpu, memory}, shares: {cpu,
          memory}}, server, snapshot, storagePolicyName, tagIDs, template, thumbprint}
      v1beta2:
        fields: {additionalDisksGiB, cloneMode, cryptoKeyID, cryptoProfile, customVMXKeys, datacenter, dataDisks: {name,
          provisioningMode, sizeGiB}, datastore, diskGiB, folder, ftEncryptionMode, guestSoftPowerOffTimeoutSeconds,
          hardwareVersion, memoryMiB, migrateEncryption, naming: {template}, nestedHV, network: {devices: {addressesFromPools:
          {apiGroup, kind, name}, deviceName, dhcp4, dhcp4Overrides: {hostname, routeMetric, sendHostname, useDNS, useDomains,
          useHostname, useMTU, useNTP, useRoutes}, dhcp6, dhcp6Overrides: {hostname, routeMetric, sendHostname, useDNS,
          useDomains, useHostname, useMTU, useNTP, useRoutes}, gateway4, gateway6, ipAddrs, macAddr, mtu, nameservers,
          networkName, routes: {metric, to, via}, searchDomains, skipIPAllocation}, routes: {metric, to, via}}, numCoresPerSocket,
          numCPUs, os, pciDevices: {customLabel, deviceId, vGPUProfile, vendorId}, powerOffMode, providerID, resourcePool,
          resources: {limits: {cpu, memory}, requests: {cpu, memory}, shares: {cpu, memory}}, server, snapshot, storagePolicyName,
          tagIDs, template, thumbprint}
        drops: [failureDomain]
        moves: {naming: namingStrategy, guestSoftPowerOffTimeoutSeconds: guestSoftPowerOffTimeout}

  - kind: VSphereMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/webhooks/vspheremachine.go, internal/webhooks/vspherevm.go, pkg/services/vimmachine.go,
      pkg/services/govmomi/service.go]
    rules:
      - {fields: [powerOffMode, guestSoftPowerOffTimeout], action: update}
      - {fields: [providerID], action: unknown}
      - {fields: [network.devices], action: stale}
      - {fields: [""], action: blocked}
    defaults: {powerOffMode: hard, datacenter: "*"}
    filled: [providerID, failureDomain]
    secrets: *secrets
    size: *size
    versions: *versions

  - kind: VSphereCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [controllers/vspherecluster_reconciler.go, controllers/clustermodule_reconciler.go,
      controllers/vspherevm_controller.go, pkg/services/vimmachine.go, pkg/services/govmomi/service.go,
      pkg/services/govmomi/util.go]
    rules:
      - {fields: [thumbprint, failureDomainSelector, disableClusterModule, clusterModules], action: update}
      - fields: [identityRef]
        action: unknown
        why: &lost a machine whose VM is not found stops being ready, so check that the new user sees the same VMs
      - {fields: [controlPlaneEndpoint], action: stale}
    filled: [controlPlaneEndpoint, clusterModules]
    emptyMaps: [failureDomainSelector]
    fields: &cluster {clusterModules, controlPlaneEndpoint, disableClusterModule, failureDomainSelector, identityRef, server,
      thumbprint}

  - kind: VSphereClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/vsphereclustertemplate.go]
    rules: *immutable
    fields: *cluster

  - kind: VSphereClusterIdentity
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [pkg/identity/identity.go, controllers/vspherevm_controller.go, pkg/services/govmomi/service.go]
    rules:
      - {fields: [secretName], action: unknown, why: *lost}
      - {fields: [allowedNamespaces], action: update}
    fields: {allowedNamespaces, secretName}
