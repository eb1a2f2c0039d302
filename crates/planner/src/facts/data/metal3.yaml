source: metal3-io/cluster-api-provider-metal3 v1.13.2
provider: metal3
holdsFor: {since: v1.13, below: v1.14}
kinds:
  # The webhook refuses no edit. A controller copies automatedCleaningMode, and nothing else, to the running machines.
  - kind: Metal3MachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [internal/webhooks/v1beta2/metal3machinetemplate_webhook.go, baremetal/metal3machinetemplate_manager.go]
    rules:
      - {fields: [automatedCleaningMode], action: update}
      - {fields: [""], action: stale}
    ignored: [spec.nodeReuse]
    versions: &versions
      v1beta1:
        fields: {automatedCleaningMode, customDeploy, dataTemplate, failureDomain, hostSelector, image, metaData, networkData,
          providerID, userData}
      v1beta2:
        fields: {automatedCleaningMode, customDeploy, dataTemplate, failureDomain, hostSelector, image, metaData, networkData,
          providerID, userData}
        drops: [dataTemplate.apiVersion, dataTemplate.kind]
        moves: {image.diskFormat: image.format}

  - kind: Metal3Machine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/webhooks/v1beta2/metal3machine_webhook.go, baremetal/metal3machine_manager.go]
    rules: [{fields: [automatedCleaningMode], action: update}]
    filled: [providerID, userData, metaData, networkData, failureDomain]
    versions: *versions

  - kind: Metal3Cluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/v1beta2/metal3cluster_webhook.go, baremetal/metal3cluster_manager.go,
      controllers/metal3cluster_controller.go, controllers/metal3machine_controller.go]
    rules:
      - {fields: [failureDomains], action: update}
      - {fields: [controlPlaneEndpoint, cloudProviderEnabled, noCloudProvider], action: stale}
    defaults: {controlPlaneEndpoint.port: 6443}
    filled: [cloudProviderEnabled, noCloudProvider]
    fields: {cloudProviderEnabled, controlPlaneEndpoint, failureDomains, noCloudProvider}

  - {kind: Metal3RemediationTemplate, group: infrastructure.cluster.x-k8s.io, role: harmless}
