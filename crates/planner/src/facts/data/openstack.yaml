source: kubernetes-sigs/cluster-api-provider-openstack v0.14.7
provider: openstack
holdsFor: {since: v0.14, below: v0.15}
kinds:
  - kind: OpenStackMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [pkg/webhooks/openstackmachinetemplate_webhook.go]
    rules: &immutable [{fields: [""], action: blocked}]
    defaults: &machineDefaults {identityRef.type: Secret, rootVolume.availabilityZone.from: Name,
      additionalBlockDevices.*.storage.volume.availabilityZone.from: Name}
    secrets: &machineSecrets [serverMetadata.*.value]
    size: &machineSize {disk: [{sum: [rootVolume.sizeGiB, additionalBlockDevices.*.sizeGiB], unit: Gi}]}
    fields: &machine {additionalBlockDevices, configDrive, flavor, flavorID, floatingIPPoolRef, identityRef, image, ports,
      providerID, rootVolume, schedulerHintAdditionalProperties, securityGroups, serverGroup, serverMetadata, sshKeyName, tags,
      trunk}

  - kind: OpenStackMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [pkg/webhooks/openstackmachine_webhook.go, api/v1beta1/identity_types.go, controllers/openstackmachine_controller.go]
    rules:
      - {fields: [identityRef.region], action: blocked}
      - fields: [identityRef]
        action: unknown
        why: &lost a machine whose server is not found fails, so check that the new credentials reach the same project
      - {fields: [providerID], change: [added], action: unknown}
      - {fields: [""], action: blocked}
    defaults: *machineDefaults
    filled: [providerID]
    secrets: *machineSecrets
    size: *machineSize
    fields: *machine

  - kind: OpenStackCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [pkg/webhooks/openstackcluster_webhook.go, api/v1beta1/identity_types.go, controllers/openstackcluster_controller.go,
      controllers/openstackmachine_controller.go, pkg/cloud/services/loadbalancer/loadbalancer.go,
      pkg/cloud/services/networking/network.go, pkg/cloud/services/networking/securitygroups.go]
    rules:
      - {fields: [identityRef.region], action: blocked}
      - {fields: [identityRef], action: unknown, why: *lost}
      - {fields: [managedSecurityGroups], action: blocked, when: {field: managedSecurityGroups, isSet: false}}
      - fields: [bastion]
        was: {field: bastion.enabled, isNot: false}
        when: {field: bastion, isSet: false}
        action: blocked
        why: a bastion must be disabled before it is removed
      - fields: [bastion, managedSecurityGroups, managedSubnets.*.dnsNameservers, apiServerLoadBalancer.allowedCIDRs,
          apiServerLoadBalancer.monitor, controlPlaneAvailabilityZones, controlPlaneOmitAvailabilityZone]
        action: update
      - {fields: [controlPlaneEndpoint], change: [added], action: stale}
      - fields: [apiServerFixedIP, apiServerPort]
        change: [added]
        when: {field: disableAPIServerFloatingIP, is: true}
        action: stale
      - fields: [apiServerFloatingIP, network, subnets]
        action: blocked
        why: this is refused unless it names the address or ID that the cluster already uses
      - {fields: [""], action: blocked}
    defaults: &clusterDefaults
      identityRef.type: Secret
      bastion.enabled: true
      bastion.spec.identityRef.type: Secret
      bastion.spec.rootVolume.availabilityZone.from: Name
      managedSecurityGroups.allowAllInClusterTraffic: false
    filled: [controlPlaneEndpoint, apiServerLoadBalancer.enabled]
    emptyMaps: [managedSecurityGroups]
    secrets: [bastion.spec.serverMetadata.*.value]
    fields: &cluster {apiServerFixedIP, apiServerFloatingIP, apiServerLoadBalancer, apiServerPort, bastion,
      controlPlaneAvailabilityZones, controlPlaneEndpoint, controlPlaneOmitAvailabilityZone, disableAPIServerFloatingIP,
      disableExternalNetwork, disablePortSecurity, externalNetwork, externalRouterIPs, identityRef, managedSecurityGroups,
      managedSubnets, network, networkMTU, router, subnets, tags}

  - kind: OpenStackClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [pkg/webhooks/openstackclustertemplate_webhook.go]
    rules: *immutable
    defaults: *clusterDefaults
    filled: [apiServerLoadBalancer.enabled]
    fields: *cluster

  - kind: OpenStackClusterIdentity
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [pkg/scope/provider.go, controllers/openstackmachine_controller.go]
    rules:
      - {fields: [secretRef], action: unknown, why: *lost}
      - {fields: [namespaceSelector], action: update}
    fields: {namespaceSelector, secretRef}
