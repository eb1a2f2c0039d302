source: kubernetes-sigs/cluster-api-provider-azure v1.26.0
provider: azure
holdsFor: {since: v1.26, below: v1.27}
kinds:
  - kind: AzureMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [internal/webhooks/azuremachinetemplate_webhook.go, internal/api/v1beta1/azuremachine_default.go]
    rules: &immutable [{fields: [""], action: blocked}]
    defaults: &machineDefaults
      identity: None
      sshPublicKey: ""
      image.marketplace.thirdPartyImage: false
      osDisk.cachingType: None
      osDisk.osType: Linux
      networkInterfaces.*.privateIPConfigs: 1
    filled: [sshPublicKey, networkInterfaces, dataDisks.*.lun, dataDisks.*.cachingType]
    emptyMaps: [spotVMOptions]
    secrets: &machineSecrets [vmExtensions.*.protectedSettings, vmExtensions.*.settings]
    size: &machineSize {disk: [{sum: [osDisk.diskSizeGB, dataDisks.*.diskSizeGB], unit: Gi}]}
    fields: &machine {acceleratedNetworking, additionalCapabilities, additionalTags, allocatePublicIP, capacityReservationGroupID,
      dataDisks, diagnostics, disableExtensionOperations, disableVMBootstrapExtension, dnsServers, enableIPForwarding,
      failureDomain, identity, image, networkInterfaces, osDisk, providerID, roleAssignmentName, securityProfile, spotVMOptions,
      sshPublicKey, subnetName, systemAssignedIdentityRole, userAssignedIdentities, vmExtensions, vmSize}

  - kind: AzureMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/webhooks/azuremachine_webhook.go]
    rules:
      - {fields: [additionalTags], action: update}
      - fields: [image, identity, systemAssignedIdentityRole, userAssignedIdentities, roleAssignmentName, osDisk, dataDisks,
          sshPublicKey, allocatePublicIP, enableIPForwarding, spotVMOptions, securityProfile, diagnostics, networkInterfaces,
          capacityReservationGroupID, disableExtensionOperations, disableVMBootstrapExtension]
        action: blocked
    defaults: *machineDefaults
    filled: [providerID, sshPublicKey, networkInterfaces, diagnostics, systemAssignedIdentityRole, dataDisks.*.lun,
      dataDisks.*.cachingType, spotVMOptions.evictionPolicy]
    emptyMaps: [spotVMOptions]
    secrets: *machineSecrets
    size: *machineSize
    fields: *machine

  - kind: AzureMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [azure/types.go, azure/services/scalesets/spec.go, azure/scope/machinepool.go]
    rules:
      - {fields: [template.image], action: roll}
      - fields: [template.vmSize, identity, userAssignedIdentities]
        action: roll
        why: the scale set gets a new model and surges, and the provider then removes the oldest instances
      - {fields: [additionalTags, strategy], action: update}
    onVersion: roll
    onBootstrapEdit: stale
    defaults:
      identity: None
      orchestrationMode: Uniform
      strategy.type: RollingUpdate
      strategy.rollingUpdate.deletePolicy: Oldest
      strategy.rollingUpdate.maxSurge: 1
      strategy.rollingUpdate.maxUnavailable: 0
      template.sshPublicKey: ""
      template.image.marketplace.thirdPartyImage: false
      template.osDisk.cachingType: None
      template.osDisk.osType: Linux
    filled: [providerID, providerIDList, systemAssignedIdentityRole, template.sshPublicKey, template.networkInterfaces,
      template.diagnostics, template.spotVMOptions.evictionPolicy]
    emptyMaps: [template.spotVMOptions]
    secrets: [template.vmExtensions.*.protectedSettings, template.vmExtensions.*.settings]
    size: {disk: [{sum: [template.osDisk.diskSizeGB, template.dataDisks.*.diskSizeGB], unit: Gi}]}
    fields: {additionalTags, identity, location, orchestrationMode, platformFaultDomainCount, providerID, providerIDList,
      roleAssignmentName, strategy: {rollingUpdate, type}, systemAssignedIdentityRole: {definitionID, name, scope}, template:
      {acceleratedNetworking, additionalCapabilities, dataDisks, diagnostics, disableVMBootstrapExtension, image,
      networkInterfaces, osDisk, securityProfile, spotVMOptions, sshPublicKey, subnetName, terminateNotificationTimeout,
      vmExtensions, vmSize}, userAssignedIdentities: {providerID}, zoneBalance}

  - kind: AzureManagedMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [internal/webhooks/azuremanagedmachinepool_webhook.go, azure/services/agentpools/spec.go,
      azure/scope/managedmachinepool.go, controllers/azuremanagedmachinepool_reconciler.go]
    rules:
      - fields: [name, osType, sku, osDiskSizeGB, osDiskType, availabilityZones, maxPods, scaleSetPriority, enableUltraSSD,
          enableNodePublicIP, nodePublicIPPrefixID, kubeletConfig, kubeletDiskType, linuxOSConfig]
        action: blocked
      - {fields: [subnetName, enableFIPS, enableEncryptionAtHost], action: blocked, change: [edited, removed]}
      - fields: [subnetName, enableFIPS, enableEncryptionAtHost]
        action: unknown
        why: a first value is passed on to AKS, which may reimage the nodes; they stay if the agent pool already has it
      - &fewer
        fields: [scaling.maxSize, resources.*.spec.maxCount]
        action: shrink
        change: [lowered, removed]
        why: the cloud's autoscaler may have more nodes than are now allowed
      - {fields: [scaleDownMode], action: unknown, when: {field: scaleDownMode, isNot: Deallocate},
        why: AKS may delete the pool's deallocated nodes if it has any}
      - {fields: [additionalTags, nodeLabels, taints, mode, scaling, scaleDownMode], action: update}
    bounds: {min: scaling.minSize, max: scaling.maxSize}
    onVersion: roll
    defaults: {osDiskType: Managed, osType: Linux, scaleDownMode: Delete}
    filled: [providerIDList, name, subnetName]
    size: {disk: [{sum: [osDiskSizeGB], unit: Gi}]}
    fields: {additionalTags, asoManagedClustersAgentPoolPatches, availabilityZones, enableEncryptionAtHost, enableFIPS,
      enableNodePublicIP, enableUltraSSD, kubeletConfig, kubeletDiskType, linuxOSConfig, maxPods, mode, name, nodeLabels,
      nodePublicIPPrefixID, osDiskSizeGB, osDiskType, osType, providerIDList, scaleDownMode, scaleSetPriority, scaling, sku,
      spotMaxPrice, subnetName, taints}

  # The ASO kinds hold whole Azure Service Operator objects, and delete each one that leaves the list.
  - kind: AzureASOManagedMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [controllers/resource_reconciler.go, pkg/mutators/azureasomanagedmachinepool.go]
    rules:
      - {fields: [resources.*.metadata.name], action: roll, why: the agent pool of the old name is deleted}
      - {fields: [resources.*.spec.orchestratorVersion], action: roll}
      - &asoInPlace {fields: [resources.*.apiVersion, resources.*.metadata.labels, resources.*.spec.tags], action: update}
      - *fewer
      - {fields: [resources.*.spec.maxCount], action: update, change: [raised]}
      - fields: [resources.*.spec.nodeLabels, resources.*.spec.nodeTaints, resources.*.spec.mode, resources.*.spec.minCount,
          resources.*.spec.upgradeSettings]
        action: update
    onVersion: roll
    filled: [providerIDList]
    fields: {providerIDList, resources}

  - kind: AzureASOManagedControlPlane
    group: infrastructure.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [controllers/resource_reconciler.go, pkg/mutators/azureasomanagedcontrolplane.go]
    rules:
      - {fields: [resources.*.metadata.name], action: delete, why: the resource of the old name is deleted with its nodes}
      - *asoInPlace
      - fields: [version]
        action: unknown
        when: {field: resources.*.spec.autoUpgradeProfile.upgradeChannel, isSet: true, isNot: none}
        why: with an auto-upgrade channel, AKS may take the node pools along
      - {fields: [version, resources.*.spec.sku.tier, resources.*.spec.apiServerAccessProfile.authorizedIPRanges], action: update}
    fields: {resources, version}

  - kind: AzureASOManagedCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [controllers/resource_reconciler.go]
    rules:
      - {fields: [resources.*.metadata.name], action: delete, why: the resource of the old name is deleted with all that it holds}
      - *asoInPlace
    filled: [controlPlaneEndpoint]
    fields: {controlPlaneEndpoint, resources}

  - kind: AzureManagedControlPlane
    group: infrastructure.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [internal/webhooks/azuremanagedcontrolplane_webhook.go, internal/webhooks/azuremanagedcontrolplane_validation.go,
      azure/services/managedclusters/spec.go, azure/scope/managedmachinepool.go]
    rules:
      - fields: [subscriptionID, resourceGroupName, nodeResourceGroupName, location, sshPublicKey, dnsServiceIP, networkPlugin,
          networkPolicy, networkDataplane, loadBalancerSKU, httpProxyConfig, azureEnvironment, dnsPrefix, outboundType]
        action: blocked
      - {fields: [version], action: blocked, change: [lowered]}
      - fields: [version]
        action: unknown
        when: {field: autoUpgradeProfile.upgradeChannel, isSet: true, isNot: none}
        why: with an auto-upgrade channel, AKS may take the node pools along
      # There is only one kind of identity, and the controllers never read this.
      - &identityKind {fields: [identityRef.kind], action: update, change: [added]}
      - &identity
        fields: [identityRef]
        action: unknown
        why: machines stay if the new identity sees the same subscription; a VM that is not found is marked as failed
      - {fields: [version, additionalTags, sku, aadProfile, apiServerAccessProfile.authorizedIPRanges, extensions], action: update}
    defaults: {enablePreviewFeatures: false, identity.type: SystemAssigned, loadBalancerSKU: Standard, networkPlugin: azure,
      oidcIssuerProfile.enabled: false, sku.tier: Free, extensions.*.autoUpgradeMinorVersion: true}
    filled: [controlPlaneEndpoint, dnsPrefix, nodeResourceGroupName, resourceGroupName, sshPublicKey, virtualNetwork,
      autoscalerProfile, fleetsMember, kubeletUserAssignedIdentity, securityProfile.azureKeyVaultKms.keyVaultNetworkAccess]
    secrets: [httpProxyConfig, extensions.*.configurationSettings, addonProfiles.*.config]
    fields: {aadProfile, additionalTags, addonProfiles, apiServerAccessProfile, asoManagedClusterPatches, autoscalerProfile,
      autoUpgradeProfile, azureEnvironment, controlPlaneEndpoint, disableLocalAccounts, dnsPrefix, dnsServiceIP,
      enablePreviewFeatures, extensions, fleetsMember, httpProxyConfig, identity, identityRef, kubeletUserAssignedIdentity,
      loadBalancerProfile, loadBalancerSKU, location, machineTemplate, networkDataplane, networkPlugin, networkPluginMode,
      networkPolicy, nodeResourceGroupName, oidcIssuerProfile, outboundType, resourceGroupName, securityProfile, sku,
      sshPublicKey, subscriptionID, version, virtualNetwork}

  - kind: AzureManagedCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/azuremanagedcluster_webhook.go]
    rules: []
    filled: [controlPlaneEndpoint]
    fields: {controlPlaneEndpoint}

  - kind: AzureCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/azurecluster_webhook.go, controllers/azuremachine_controller.go, azure/services/async/async.go,
      azure/services/virtualmachines/spec.go, azure/services/scalesets/spec.go, azure/scope/cluster.go, azure/types.go]
    rules:
      # The endpoint is fixed once set, and a cluster that has machines has one.
      - fields: [resourceGroup, subscriptionID, location, controlPlaneEndpoint, azureEnvironment, networkSpec.privateDNSZoneName,
          networkSpec.controlPlaneOutboundLB]
        action: blocked
      - {fields: [bastionSpec.azureBastion], action: blocked, change: [edited, removed]}
      - *identityKind
      - *identity
      - {fields: [additionalTags, failureDomains, bastionSpec, networkSpec.subnets.*.securityGroup.securityRules], action: update}
      - {fields: [cloudProviderConfigOverrides], action: stale}
    defaults: {controlPlaneEnabled: true, azureEnvironment: AzurePublicCloud}
    filled: [controlPlaneEndpoint, resourceGroup, networkSpec, bastionSpec]
    fields: {additionalTags, azureEnvironment, bastionSpec, cloudProviderConfigOverrides, controlPlaneEnabled,
      controlPlaneEndpoint, extendedLocation, failureDomains, identityRef, location, networkSpec, resourceGroup, subscriptionID}

  - kind: AzureClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/azureclustertemplate_webhook.go]
    rules: *immutable
    filled: [azureEnvironment, networkSpec, bastionSpec]
    fields: {additionalTags, azureEnvironment, bastionSpec, cloudProviderConfigOverrides, extendedLocation, failureDomains,
      identityRef, location, networkSpec, subscriptionID}

  - kind: AzureClusterIdentity
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/azureclusteridentity_webhook.go, azure/scope/identity.go,
      api/v1beta1/azureclusteridentity_types.go]
    rules:
      - {fields: [type], action: blocked}
      - fields: [tenantID, clientID, userAssignedIdentityCredentialsPath, userAssignedIdentityCredentialsCloudType]
        action: unknown
        why: machines stay if the new identity sees the same subscription; a VM that is not found is marked as failed
      - {fields: [allowedNamespaces, certPath, clientSecret, resourceID], action: update}
    fields: {allowedNamespaces, certPath, clientID, clientSecret, resourceID, tenantID, type,
      userAssignedIdentityCredentialsCloudType, userAssignedIdentityCredentialsPath}
