source: kubernetes-sigs/cluster-api-provider-kubevirt v0.11.2
provider: kubevirt
holdsFor: {since: v0.11, below: v0.12}
kinds:
  - kind: KubevirtMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [pkg/webhookhandler/validator.go]
    rules: [{fields: [""], action: blocked}]
    metadata: blocked
    defaults: &defaults {virtualMachineBootstrapCheck.checkStrategy: ssh}
    emptyMaps: &choices
      - virtualMachineTemplate.spec.dataVolumeTemplates.*.spec.source.*
      - virtualMachineTemplate.spec.template.spec.networks.*.*
      - virtualMachineTemplate.spec.template.spec.volumes.*.*
      - virtualMachineTemplate.spec.template.spec.domain.clock.*
      - virtualMachineTemplate.spec.template.spec.domain.cpu.*
      - virtualMachineTemplate.spec.template.spec.domain.devices.*
      - virtualMachineTemplate.spec.template.spec.domain.features.*
      - virtualMachineTemplate.spec.template.spec.domain.firmware.*
      - virtualMachineTemplate.spec.template.spec.domain.launchSecurity.*
    secrets: &secrets
      - virtualMachineTemplate.spec.template.spec.volumes.*.cloudInitNoCloud
      - virtualMachineTemplate.spec.template.spec.volumes.*.cloudInitConfigDrive
      - virtualMachineTemplate.spec.dataVolumeTemplates.*.spec.source.http.extraHeaders
    size: &size
      countsAgainstQuota: true
      cpus:
        - product:
            - virtualMachineTemplate.spec.template.spec.domain.cpu.cores
            - virtualMachineTemplate.spec.template.spec.domain.cpu.sockets
            - virtualMachineTemplate.spec.template.spec.domain.cpu.threads
        - {instanceType: virtualMachineTemplate.spec.instancetype.name, sum: [cpu.guest]}
        - sum: [virtualMachineTemplate.spec.template.spec.domain.resources.limits.cpu]
        - sum: [virtualMachineTemplate.spec.template.spec.domain.resources.requests.cpu]
      memory:
        - sum: [virtualMachineTemplate.spec.template.spec.domain.memory.guest]
        - {instanceType: virtualMachineTemplate.spec.instancetype.name, sum: [memory.guest]}
        - sum: [virtualMachineTemplate.spec.template.spec.domain.resources.requests.memory]
      disk:
        - sum:
            - virtualMachineTemplate.spec.dataVolumeTemplates.*.spec.storage.resources.requests.storage
            - virtualMachineTemplate.spec.dataVolumeTemplates.*.spec.pvc.resources.requests.storage
      gpus: [{count: [virtualMachineTemplate.spec.template.spec.domain.devices.gpus]}]
    fields: &machine {providerID, virtualMachineBootstrapCheck: {checkStrategy}, virtualMachineTemplate: {metadata, spec},
      infraClusterSecretRef: {apiVersion, kind, name, namespace, uid, resourceVersion, fieldPath}}

  - kind: KubevirtMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [controllers/kubevirtmachine_controller.go, pkg/kubevirt/machine.go]
    rules: [{fields: [virtualMachineTemplate.spec, virtualMachineBootstrapCheck], action: stale}]
    defaults: *defaults
    filled: [providerID, infraClusterSecretRef]
    emptyMaps: *choices
    secrets: *secrets
    size: *size
    fields: *machine

  - kind: KubevirtCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [controllers/kubevirtcluster_controller.go, pkg/loadbalancer/loadbalancer.go]
    rules: [{fields: [controlPlaneServiceTemplate, controlPlaneEndpoint], action: stale}]
    defaults: {controlPlaneEndpoint.host: "", controlPlaneEndpoint.port: 0}
    filled: [controlPlaneEndpoint, sshKeys]
    fields: &cluster {controlPlaneEndpoint, controlPlaneServiceTemplate, infraClusterSecretRef, sshKeys}

  - kind: KubevirtClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [pkg/webhookhandler/validator.go]
    rules: []
    fields: *cluster
