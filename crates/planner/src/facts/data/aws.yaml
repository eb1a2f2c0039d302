source: kubernetes-sigs/cluster-api-provider-aws v2.11.1
provider: aws
holdsFor: {since: v2.11, below: v2.12}
kinds:
  - kind: AWSMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [webhooks/awsmachinetemplate_webhook.go]
    rules: &immutable [{fields: [""], action: blocked}]
    defaults: &machineDefaults
      hostAffinity: default
      ignition.storageType: ClusterObjectStore
      instanceMetadataOptions.httpEndpoint: enabled
      instanceMetadataOptions.httpProtocolIpv6: disabled
      instanceMetadataOptions.httpPutResponseHopLimit: 1
      instanceMetadataOptions.httpTokens: optional
      instanceMetadataOptions.instanceMetadataTags: disabled
      # The provider reads these as it reads a field that is left out.
      imageLookupBaseOS: ""
      imageLookupFormat: ""
      imageLookupOrg: ""
      cloudInit.insecureSkipSecretsManager: false
    filled: [cloudInit.secureSecretsBackend]
    emptyMaps: [spotMarketOptions]
    secrets: &ignition [ignition.proxy, ignition.tls]
    size: &machineSize {disk: [{sum: [rootVolume.size, nonRootVolumes.*.size], unit: Gi}]}
    fields: &machine {additionalSecurityGroups, additionalTags, ami, assignPrimaryIPv6, capacityReservationId,
      capacityReservationPreference, cloudInit, cpuOptions, dynamicHostAllocation, elasticIpPool, hostAffinity, hostID,
      iamInstanceProfile, ignition, imageLookupBaseOS, imageLookupFormat, imageLookupOrg, instanceID, instanceMetadataOptions,
      instanceType, marketType, networkInterfaces, networkInterfaceType, nonRootVolumes, placementGroupName,
      placementGroupPartition, privateDnsName, providerID, publicIP, rootVolume, securityGroupOverrides, spotMarketOptions,
      sshKeyName, subnet, tenancy, uncompressedUserData}

  - kind: AWSMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [webhooks/awsmachine_webhook.go]
    rules:
      - {fields: [additionalTags, additionalSecurityGroups], action: update}
      - {fields: [providerID, instanceID], action: unknown}
      - {fields: [""], action: blocked}
    defaults: *machineDefaults
    filled: [providerID, instanceID, cloudInit, ignition.version]
    emptyMaps: [spotMarketOptions]
    secrets: *ignition
    size: *machineSize
    fields: *machine

  - kind: AWSMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [exp/webhooks/awsmachinepool_webhook.go, exp/controllers/awsmachinepool_controller.go,
      pkg/cloud/services/ec2/launchtemplate.go]
    rules:
      - fields: [awsLaunchTemplate, additionalTags]
        action: stale
        when: {field: refreshPreferences.disable, is: true}
        why: instance refresh is off, so only new instances get it
      - fields: [awsLaunchTemplate.rootVolume, awsLaunchTemplate.nonRootVolumes]
        action: roll
        why: the provider may hold a change of volumes back until the launch template next changes
      - {fields: [awsLaunchTemplate, additionalTags], action: roll}
      - {fields: [ignition, mixedInstancesPolicy], action: stale}
      - {fields: [subnets, availabilityZones, availabilityZoneSubnetType], action: unknown,
        why: an Auto Scaling group replaces instances to balance its zones}
      - {fields: [capacityRebalance], action: unknown, when: {field: capacityRebalance, is: true},
        why: spot instances that are at risk are then replaced early}
      - fields: [minSize, maxSize, capacityRebalance, refreshPreferences, defaultCoolDown, defaultInstanceWarmup, lifecycleHooks]
        action: update
    bounds: {min: minSize, max: maxSize}
    onVersion: roll
    onBootstrapName: roll
    onBootstrapEdit: stale
    defaults:
      minSize: 1
      maxSize: 1
      capacityRebalance: false
      defaultCoolDown: 5m
      defaultInstanceWarmup: 5m
      refreshPreferences.disable: false
      ignition.storageType: ClusterObjectStore
      awsLaunchTemplate.instanceMetadataOptions.httpEndpoint: enabled
      awsLaunchTemplate.instanceMetadataOptions.httpProtocolIpv6: disabled
      awsLaunchTemplate.instanceMetadataOptions.httpPutResponseHopLimit: 1
      awsLaunchTemplate.instanceMetadataOptions.httpTokens: optional
      awsLaunchTemplate.instanceMetadataOptions.instanceMetadataTags: disabled
      mixedInstancesPolicy.instancesDistribution.onDemandAllocationStrategy: prioritized
      mixedInstancesPolicy.instancesDistribution.onDemandBaseCapacity: 0
      mixedInstancesPolicy.instancesDistribution.onDemandPercentageAboveBaseCapacity: 100
      mixedInstancesPolicy.instancesDistribution.spotAllocationStrategy: lowest-price
    filled: [providerID, providerIDList, ignition.version]
    emptyMaps: [awsLaunchTemplate.spotMarketOptions]
    secrets: *ignition
    size: {disk: [{sum: [awsLaunchTemplate.rootVolume.size, awsLaunchTemplate.nonRootVolumes.*.size], unit: Gi}]}
    fields: {additionalTags, availabilityZones, availabilityZoneSubnetType, awsLaunchTemplate: {additionalSecurityGroups, ami,
      capacityReservationId, capacityReservationPreference, iamInstanceProfile, imageLookupBaseOS, imageLookupFormat,
      imageLookupOrg, instanceMetadataOptions, instanceType, marketType, name, nonRootVolumes, privateDnsName, rootVolume,
      spotMarketOptions, sshKeyName, versionNumber}, capacityRebalance, defaultCoolDown, defaultInstanceWarmup, ignition: {proxy,
      storageType, tls, version}, lifecycleHooks: {defaultResult, heartbeatTimeout, lifecycleTransition, name,
      notificationMetadata, notificationTargetARN, roleARN}, maxSize, minSize, mixedInstancesPolicy: {instancesDistribution,
      overrides}, providerID, providerIDList, refreshPreferences: {disable, instanceWarmup, maxHealthyPercentage,
      minHealthyPercentage, strategy}, subnets: {filters, id}, suspendProcesses: {all, processes}}

  # EKS replaces a node group's nodes for each new version of its launch template, which holds the bootstrap data and tags.
  - kind: AWSManagedMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [exp/webhooks/awsmanagedmachinepool_webhook.go, exp/controllers/awsmanagedmachinepool_controller.go,
      pkg/cloud/services/eks/nodegroup.go, pkg/cloud/services/eks/roles.go, pkg/cloud/services/ec2/launchtemplate.go]
    rules:
      - fields: [eksNodegroupName, subnetIDs, roleName, diskSize, amiType, remoteAccess, capacityType, availabilityZones,
          availabilityZoneSubnetType, awsLaunchTemplate.name]
        action: blocked
      - {fields: [amiVersion], action: update, change: [removed]}
      - {fields: [amiVersion, awsLaunchTemplate], action: roll}
      - {fields: [additionalTags], action: roll, when: {field: awsLaunchTemplate, isSet: true}}
      - {fields: [instanceType], action: stale, why: a node group keeps its first instance type even for new nodes}
      - {fields: [lifecycleHooks], action: stale, why: the provider gives a node group no hooks}
      - {fields: [nodeRepairConfig], action: unknown, when: {field: nodeRepairConfig.enabled, is: true},
        why: EKS then replaces any node that is unhealthy}
      - fields: [additionalTags, labels, taints, scaling, updateConfig, nodeRepairConfig, roleAdditionalPolicies]
        action: update
    bounds: {min: scaling.minSize, max: scaling.maxSize}
    onVersion: roll
    onBootstrapName: roll
    onBootstrapEdit: roll
    defaults:
      amiType: AL2_x86_64
      capacityType: onDemand
      nodeRepairConfig.enabled: false
      updateConfig.maxUnavailable: 1
      awsLaunchTemplate.instanceMetadataOptions.httpEndpoint: enabled
      awsLaunchTemplate.instanceMetadataOptions.httpProtocolIpv6: disabled
      awsLaunchTemplate.instanceMetadataOptions.httpPutResponseHopLimit: 1
      awsLaunchTemplate.instanceMetadataOptions.httpTokens: optional
      awsLaunchTemplate.instanceMetadataOptions.instanceMetadataTags: disabled
    filled: [providerIDList, eksNodegroupName, roleName]
    emptyMaps: [awsLaunchTemplate.spotMarketOptions]
    size: {disk: [{sum: [diskSize, awsLaunchTemplate.rootVolume.size, awsLaunchTemplate.nonRootVolumes.*.size], unit: Gi}]}
    fields: {additionalTags, amiType, amiVersion, availabilityZones, availabilityZoneSubnetType, awsLaunchTemplate:
      {additionalSecurityGroups, ami, capacityReservationId, capacityReservationPreference, iamInstanceProfile, imageLookupBaseOS,
      imageLookupFormat, imageLookupOrg, instanceMetadataOptions, instanceType, marketType, name, nonRootVolumes, privateDnsName,
      rootVolume, spotMarketOptions, sshKeyName, versionNumber}, capacityType, diskSize, eksNodegroupName, instanceType, labels,
      lifecycleHooks: {defaultResult, heartbeatTimeout, lifecycleTransition, name, notificationMetadata, notificationTargetARN,
      roleARN}, nodeRepairConfig: {enabled}, providerIDList, remoteAccess: {public, sourceSecurityGroups, sshKeyName},
      roleAdditionalPolicies, roleName, rolePath, rolePermissionsBoundary, scaling: {maxSize, minSize}, subnetIDs, taints:
      {effect, key, value}, updateConfig: {maxUnavailable, maxUnavailablePercentage}}

  - kind: AWSCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [webhooks/awscluster_webhook.go, api/v1beta2/defaults.go, pkg/cloud/scope/machinepool.go,
      controllers/awsmachine_controller.go, exp/controllers/awsmachinepool_controller.go,
      exp/controllers/awsmachinepool_machines.go, pkg/cloud/services/ec2/launchtemplate.go, pkg/cloud/services/ec2/bastion.go]
    rules:
      # The endpoint is fixed once set, and a cluster that has machines has one.
      - {fields: [region, controlPlaneEndpoint], action: blocked}
      - {fields: [network.vpc.id], action: blocked, change: [edited, removed]}
      - &identity
        fields: [identityRef]
        action: unknown
        why: machines stay if both identities are of one AWS account; in another, instances are lost and pools are made anew
      - &tags {fields: [additionalTags], action: update}
      - &later {fields: [sshKeyName, imageLookupBaseOS, imageLookupFormat, imageLookupOrg], action: stale}
      - &ingress
        fields: [bastion, network.cni, network.additionalControlPlaneIngressRules, network.additionalNodeIngressRules,
          network.nodePortIngressRuleCidrBlocks]
        action: update
      - fields: [controlPlaneLoadBalancer.ingressRules, controlPlaneLoadBalancer.additionalSecurityGroups,
          controlPlaneLoadBalancer.crossZoneLoadBalancing, controlPlaneLoadBalancer.healthCheck]
        action: update
    defaults:
      identityRef.kind: AWSClusterControllerIdentity
      identityRef.name: default
      bastion.enabled: false
      controlPlaneLoadBalancer.crossZoneLoadBalancing: false
      controlPlaneLoadBalancer.additionalListeners.*.protocol: TCP
      controlPlaneLoadBalancer.loadBalancerType: classic
      controlPlaneLoadBalancer.scheme: internet-facing
      network.vpc.availabilityZoneSelection: Ordered
      network.vpc.availabilityZoneUsageLimit: 3
      network.vpc.subnetSchema: PreferPrivate
    reachesPools: &shared [additionalTags, imageLookupBaseOS, imageLookupFormat, imageLookupOrg]
    filled: [controlPlaneEndpoint, partition, network, bastion.allowedCIDRBlocks, secondaryControlPlaneLoadBalancer]
    fields: &cluster {additionalTags, bastion, controlPlaneEndpoint, controlPlaneLoadBalancer, identityRef, imageLookupBaseOS,
      imageLookupFormat, imageLookupOrg, network, partition, region, s3Bucket, secondaryControlPlaneLoadBalancer, sshKeyName}

  - kind: AWSClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [webhooks/awsclustertemplate_webhook.go]
    rules: *immutable
    filled: [controlPlaneEndpoint, identityRef, network, bastion, controlPlaneLoadBalancer]
    fields: *cluster

  - kind: AWSManagedCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [controllers/awsmanagedcluster_controller.go]
    rules: []
    filled: [controlPlaneEndpoint]
    fields: {controlPlaneEndpoint}

  - kind: AWSManagedControlPlane
    group: controlplane.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [controlplane/eks/webhooks/awsmanagedcontrolplane_webhook.go, pkg/cloud/services/eks/cluster.go,
      pkg/cloud/services/eks/nodegroup.go, pkg/cloud/services/eks/accessentry.go, pkg/cloud/services/iamauth/reconcile.go,
      pkg/cloud/services/awsnode/cni.go, pkg/cloud/services/kubeproxy/reconcile.go, pkg/cloud/services/ec2/launchtemplate.go]
    rules:
      - {fields: [region, eksClusterName], action: blocked}
      - {fields: [version], action: blocked, change: [lowered]}
      - {fields: [encryptionConfig.provider], action: blocked, change: [edited, removed]}
      - fields: [accessConfig.authenticationMode]
        was: {field: accessConfig.authenticationMode, is: api}
        action: blocked
        why: &ratchet the authentication mode only moves from config_map towards api
      - {fields: [accessConfig.authenticationMode], change: [removed], action: blocked, why: *ratchet}
      - fields: [accessConfig.authenticationMode]
        action: unknown
        when: {field: accessConfig.authenticationMode, is: api}
        why: nodes that only aws-auth admits are locked out; they stay if each node role has an access entry
      - *identity
      - *tags
      - *later
      - *ingress
      - fields: [version, addons, logging, accessConfig, accessEntries, associateOIDCProvider, oidcIdentityProviderConfig,
          iamAuthenticatorConfig, endpointAccess, kubeProxy, vpcCni, roleAdditionalPolicies, tokenMethod, upgradePolicy,
          encryptionConfig, bootstrapSelfManagedAddons]
        action: update
    defaults:
      identityRef.kind: AWSClusterControllerIdentity
      identityRef.name: default
      eksClusterName: ""
      accessConfig.authenticationMode: config_map
      accessConfig.bootstrapClusterCreatorAdminPermissions: true
      accessEntries.*.type: standard
      accessEntries.*.accessPolicies.*.accessScope.type: cluster
      addons.*.conflictResolution: overwrite
      associateOIDCProvider: false
      bastion.enabled: false
      bootstrapSelfManagedAddons: true
      kubeProxy.disable: false
      logging.*: false
      network.vpc.availabilityZoneSelection: Ordered
      network.vpc.availabilityZoneUsageLimit: 3
      network.vpc.subnetSchema: PreferPrivate
      restrictPrivateSubnets: false
      tokenMethod: iam-authenticator
      vpcCni.disable: false
    reachesPools: *shared
    filled: [controlPlaneEndpoint, eksClusterName, roleName, partition, network, bastion.allowedCIDRBlocks]
    secrets: [addons.*.configuration, vpcCni.env.*.value]
    fields: {accessConfig, accessEntries, additionalTags, addons, associateOIDCProvider, bastion, bootstrapSelfManagedAddons,
      controlPlaneEndpoint, eksClusterName, encryptionConfig, endpointAccess, iamAuthenticatorConfig, identityRef,
      imageLookupBaseOS, imageLookupFormat, imageLookupOrg, kubeProxy, logging, network, oidcIdentityProviderConfig, partition,
      region, restrictPrivateSubnets, roleAdditionalPolicies, roleName, rolePath, rolePermissionsBoundary, secondaryCidrBlock,
      sshKeyName, tokenMethod, upgradePolicy, version, vpcCni}

  - kind: EKSConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/eks/webhooks/eksconfigtemplate_webhook.go]
    rules: &stale [{fields: [""], action: stale}]
    secrets: &eksSecrets [files.*.content, users.*.passwd, dockerConfigJson, preBootstrapCommands, postBootstrapCommands,
      boostrapCommandOverride, mounts]
    reads: &reads
      - {kind: Secret, group: "", name: files.*.contentFrom.secret.name, key: files.*.contentFrom.secret.key, action: stale}
    fields: &eks {apiRetryAttempts, boostrapCommandOverride, containerRuntime, diskSetup, dnsClusterIP, dockerConfigJson, files,
      kubeletExtraArgs, mounts, ntp, pauseContainer, postBootstrapCommands, preBootstrapCommands, serviceIPV6Cidr, useMaxPods,
      users}

  - kind: EKSConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/eks/webhooks/eksconfig_webhook.go]
    rules: *stale
    secrets: *eksSecrets
    reads: *reads
    fields: *eks

  - kind: NodeadmConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/eks/api/v1beta2/nodeadmconfigtemplate_type.go]
    rules: *stale
    secrets: &nodeadmSecrets [files.*.content, users.*.passwd, preNodeadmCommands, containerd, mounts]
    reads: *reads
    fields: &nodeadm {containerd, diskSetup, featureGates, files, kubelet, mounts, ntp, preNodeadmCommands, users}

  - kind: NodeadmConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: [bootstrap/eks/api/v1beta2/nodeadmconfig_types.go]
    rules: *stale
    secrets: *nodeadmSecrets
    reads: *reads
    fields: *nodeadm

  # Only the role decides the account. A session that is refused or has too few rights just stops the controllers.
  - kind: AWSClusterRoleIdentity
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [webhooks/awsclusterroleidentity_webhook.go, pkg/cloud/scope/session.go, api/v1beta2/awsidentity_types.go]
    rules:
      - fields: [roleARN]
        action: unknown
        why: machines stay if both roles are of one AWS account; in another, instances are lost and pools are made anew
      - {fields: [sourceIdentityRef], action: blocked, change: [removed]}
      - fields: [allowedNamespaces, durationSeconds, externalID, inlinePolicy, policyARNs, sessionName, sourceIdentityRef]
        action: update
    secrets: [externalID]
    fields: {allowedNamespaces, durationSeconds, externalID, inlinePolicy, policyARNs, roleARN, sessionName, sourceIdentityRef}

  # Their webhooks refuse any edit that could change the account.
  - {kind: AWSClusterControllerIdentity, group: infrastructure.cluster.x-k8s.io, role: harmless}
  - {kind: AWSClusterStaticIdentity, group: infrastructure.cluster.x-k8s.io, role: harmless}
