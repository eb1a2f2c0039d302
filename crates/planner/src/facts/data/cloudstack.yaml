source: kubernetes-sigs/cluster-api-provider-cloudstack v0.6.1
provider: cloudstack
holdsFor: {since: v0.6, below: v0.7}
kinds:
  - kind: CloudStackMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [api/v1beta3/cloudstackmachinetemplate_webhook.go]
    rules:
      - fields: [offering, template, diskOffering.id, diskOffering.name, sshKey, details, affinity, affinityGroupIDs]
        action: blocked
      - {fields: [""], action: stale}
    defaults: &defaults
      sshKey: ""
      diskOffering.customSizeInGB: 0
      diskOffering.device: ""
      diskOffering.filesystem: ""
      diskOffering.label: ""
      diskOffering.mountPath: ""
    size: &size
      cpus: [{sum: [details.cpuNumber]}]
      memory: [{sum: [details.memory], unit: Mi}]
      disk: [{sum: [details.rootdisksize, diskOffering.customSizeInGB], unit: Gi}]
      gpus: [{value: 0}]
    fields: &machine {affinity, affinityGroupIDs, cloudstackAffinityRef: {apiVersion, fieldPath, kind, name, namespace,
      resourceVersion, uid}, details, diskOffering: {customSizeInGB, device, filesystem, id, label, mountPath, name},
      failureDomainName, id, instanceID, name, networks: {id, ip, name}, offering: {id, name}, providerID, sshKey, template: {id,
      name}, uncompressedUserData}

  - kind: CloudStackMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [api/v1beta3/cloudstackmachine_webhook.go, controllers/cloudstackmachine_controller.go, pkg/cloud/instance.go]
    rules:
      - {fields: [diskOffering.customSizeInGB, networks, uncompressedUserData], action: stale}
      - {fields: [offering, template, diskOffering, sshKey, details, affinity, affinityGroupIDs], action: blocked}
    defaults: *defaults
    filled: [providerID, instanceID, failureDomainName, cloudstackAffinityRef]
    size: *size
    fields: *machine

  - kind: CloudStackCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [api/v1beta3/cloudstackcluster_webhook.go, controllers/cloudstackfailuredomain_controller.go,
      controllers/cloudstackcluster_controller.go, controllers/cks_cluster_controller.go, controllers/cks_machine_controller.go]
    rules:
      - {fields: [controlPlaneEndpoint], change: [edited, removed], action: blocked}
      - {fields: [controlPlaneEndpoint], action: stale}
      - {fields: [syncWithACS], action: update}
      - {fields: [failureDomains], action: unknown, why: the machines of a failure domain that leaves the list are deleted}
    defaults: {controlPlaneEndpoint.host: ""}
    filled: [controlPlaneEndpoint]
    fields: {controlPlaneEndpoint, failureDomains, syncWithACS}
