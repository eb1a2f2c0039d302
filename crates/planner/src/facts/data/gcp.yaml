source: kubernetes-sigs/cluster-api-provider-gcp v1.12.0
provider: gcp
holdsFor: {since: v1.12, below: v1.13}
kinds:
  - kind: GCPMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [webhooks/gcpmachinetemplate_webhook.go]
    rules: &immutable [{fields: [""], action: blocked}]
    metadata: blocked
    defaults: &machineDefaults {ipForwarding: Enabled}
    secrets: &machineSecrets [additionalMetadata.*.value, rootDiskEncryptionKey.suppliedKey, additionalDisks.*.encryptionKey.suppliedKey]
    size: &machineSize
      disk: [{sum: [rootDeviceSize, additionalDisks.*.size], unit: Gi}]
      gpus: [{sum: [guestAccelerators.*.count]}]
    fields: &machine {additionalDisks, additionalLabels, additionalMetadata, additionalNetworkTags, aliasIPRanges,
      confidentialCompute, guestAccelerators, image, imageFamily, instanceType, ipForwarding, onHostMaintenance, preemptible,
      providerID, provisioningModel, publicIP, resourceManagerTags, rootDeviceSize, rootDeviceType, rootDiskEncryptionKey,
      serviceAccounts, shieldedInstanceConfig, subnet}

  - kind: GCPMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [webhooks/gcpmachine_webhook.go]
    rules:
      - {fields: [additionalLabels, additionalNetworkTags], action: stale}
      - {fields: [providerID], action: unknown}
      - {fields: [""], action: blocked}
    defaults: *machineDefaults
    filled: [providerID]
    secrets: *machineSecrets
    size: *machineSize
    fields: *machine

  # What a managed instance group does with a new instance template is set in GCP, so no edit has a rule.
  - kind: GCPMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [exp/webhooks/gcpmachinepool_webhook.go]
    rules: []
    defaults: *machineDefaults
    filled: [providerIDList]
    secrets: *machineSecrets
    size: *machineSize
    fields: {additionalDisks, additionalLabels, additionalMetadata, additionalNetworkTags, confidentialCompute, guestAccelerators,
      image, imageFamily, instanceType, ipForwarding, onHostMaintenance, preemptible, providerIDList, provisioningModel, publicIP,
      resourceManagerTags, rootDeviceSize, rootDeviceType, rootDiskEncryptionKey, serviceAccounts, shieldedInstanceConfig, subnet}

  - kind: GCPManagedMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [exp/webhooks/gcpmanagedmachinepool_webhook.go, cloud/services/container/nodepools/reconcile.go,
      cloud/scope/managedmachinepool.go, exp/api/v1beta1/types.go]
    rules:
      - fields: [instanceType, machineType, nodePoolName, diskSizeGb, diskType, localSsdCount, management, maxPodsPerNode,
          nodeNetwork.podRangeName, nodeNetwork.createPodRange, nodeNetwork.podRangeCidrBlock, nodeSecurity]
        action: blocked
      - {fields: [imageType, linuxNodeConfig, additionalLabels], action: roll}
      - {fields: [nodeLocations], action: unknown, why: the nodes of a zone that leaves the list are deleted}
      - fields: [scaling.maxCount]
        action: shrink
        change: [lowered]
        why: the cloud's autoscaler may have more nodes than are now allowed
      - fields: [scaling.maxCount]
        action: shrink
        change: [removed]
        when: {field: scaling.enableAutoscaling, isNot: false}
        why: without a maximum, the provider lets the autoscaler keep only one node
      - fields: [scaling.enableAutoscaling]
        action: unknown
        why: the count passes between the autoscaler and replicas; nodes stay if the new limit is at least the live count
      - {fields: [kubernetesLabels, kubernetesTaints, nodeNetwork.tags, scaling], action: update}
    bounds: {min: scaling.minCount, max: scaling.maxCount}
    onVersion: roll
    defaults: {scaling.enableAutoscaling: true}
    filled: [providerIDList]
    size: {disk: [{sum: [diskSizeGb], unit: Gi}, {sum: [diskSizeGB], unit: Gi}]}
    fields: {additionalLabels, diskSizeGb, diskSizeGB, diskType, imageType, instanceType, kubernetesLabels, kubernetesTaints,
      linuxNodeConfig, localSsdCount, machineType, management, maxPodsPerNode, nodeLocations, nodeNetwork, nodePoolName,
      nodeSecurity, providerIDList, scaling}

  - kind: GCPManagedControlPlane
    group: infrastructure.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [exp/webhooks/gcpmanagedcontrolplane_webhook.go, cloud/services/container/clusters/reconcile.go]
    rules:
      - {fields: [clusterName, project, location, enableAutopilot], action: blocked}
      - fields: [version, controlPlaneVersion]
        action: unknown
        why: GKE later brings nodes to the control plane's version; they stay only in pools whose auto-upgrade is off
      - {fields: [master_authorized_networks_config, description], action: update}
    defaults: {enableAutopilot: false, enableIdentityService: false, clusterName: ""}
    filled: [endpoint, clusterName]
    fields: {binaryAuthorization, clusterName, clusterNetwork, clusterSecurity, controlPlaneVersion, description, enableAutopilot,
      enableIdentityService, endpoint, location, loggingService, machineTemplate, master_authorized_networks_config,
      monitoringService, project, releaseChannel, version}

  - kind: GCPCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [webhooks/gcpcluster_webhook.go, cloud/scope/machine.go, cloud/scope/machinepool.go,
      cloud/services/compute/instances/reconcile.go, cloud/services/compute/firewalls/reconcile.go,
      cloud/services/compute/instancegroupmanagers/instancegroupmanagers_reconcile.go]
    rules:
      - {fields: [project, region, credentialsRef, loadBalancer], action: blocked}
      - fields: [failureDomains]
        action: unknown
        why: a Machine or pool that names no zone takes it from this list, and is made anew if that zone changes
      - {fields: [network.firewall], action: update}
      - {fields: [additionalLabels, resourceManagerTags], action: stale}
    defaults: &clusterDefaults
      loadBalancer.internalLoadBalancer.internalAccess: Regional
      network.firewall.defaultRulesManagement: Managed
      network.firewall.firewallRules.*.direction: Ingress
      network.firewall.firewallRules.*.priority: 1000
      network.minPortsPerVm: 64
      network.mtu: 1460
      network.subnets.*.purpose: PRIVATE_RFC_1918
      network.subnets.*.stackType: IPV4_ONLY
    reachesPools: [additionalLabels, resourceManagerTags]
    filled: [controlPlaneEndpoint]
    fields: &cluster {additionalLabels, controlPlaneEndpoint, credentialsRef, failureDomains, loadBalancer, network, project,
      region, resourceManagerTags, serviceEndpoints}

  - kind: GCPClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [webhooks/gcpclustertemplate_webhook.go]
    rules: *immutable
    defaults: *clusterDefaults
    fields: *cluster

  - kind: GCPManagedCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [exp/webhooks/gcpmanagedcluster_webhook.go]
    rules: [{fields: [project, region, credentialsRef], action: blocked}]
    defaults: *clusterDefaults
    filled: [controlPlaneEndpoint]
    fields: {additionalLabels, controlPlaneEndpoint, credentialsRef, loadBalancer, network, project, region, resourceManagerTags,
      serviceEndpoints}
