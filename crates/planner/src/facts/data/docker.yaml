source: kubernetes-sigs/cluster-api v1.14.0, test/infrastructure/docker
provider: docker
holdsFor: {since: v1.10, below: v1.15}
kinds:
  - kind: DockerMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    size: {gpus: [{value: 0}]}
    checked: [internal/webhooks/dockermachinetemplate.go]
    rules: &immutable [{fields: [""], action: blocked}]
    fields: &machine {bootstrapTimeout, customImage, extraMounts: {containerPath, hostPath, readOnly}, preLoadImages, providerID}

  - kind: DevMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    size: {gpus: [{value: 0}]}
    checked: [internal/webhooks/devmachinetemplate.go]
    rules: *immutable
    emptyMaps: [backend.docker, backend.inMemory]
    fields: {providerID, backend: {docker, inMemory}}

  - kind: DockerMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/webhooks/dockermachine.go, internal/controllers/backends/docker/dockermachine_backend.go]
    rules:
      - {fields: [customImage], action: blocked}
      - {fields: [extraMounts, preLoadImages, bootstrapTimeout], action: stale}
    filled: [providerID]
    fields: *machine

  - kind: DockerMachinePool
    group: infrastructure.cluster.x-k8s.io
    role: machinePool
    checked: [internal/controllers/dockermachinepool_controller_phases.go]
    rules:
      - {fields: [template.customImage], action: roll}
      - {fields: [template.extraMounts, template.preLoadImages], action: stale}
    onVersion: roll
    onBootstrapName: stale
    onBootstrapEdit: stale
    filled: [providerID, providerIDList]
    fields: {providerID, providerIDList, template: {customImage, extraMounts, preLoadImages}}

  # The port and a custom HAProxy template have no rule, as the running load balancer gets them and may cut the nodes off.
  - kind: DockerCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/dockercluster.go, internal/controllers/backends/docker/dockercluster_backend.go,
      internal/controllers/backends/docker/dockermachine_backend.go, internal/docker/loadbalancer.go]
    rules:
      - {fields: [failureDomains], action: update}
      - {fields: [loadBalancer.imageRepository, loadBalancer.imageTag, controlPlaneEndpoint.host], action: stale}
    defaults: {controlPlaneEndpoint.port: 6443}
    filled: [controlPlaneEndpoint]
    fields: &cluster {controlPlaneEndpoint, failureDomains, loadBalancer}

  - kind: DevCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/devcluster.go, internal/controllers/backends/docker/dockercluster_backend.go,
      internal/controllers/backends/docker/dockermachine_backend.go, internal/docker/loadbalancer.go]
    rules:
      - {fields: [backend.docker.failureDomains], action: update}
      - {fields: [backend.docker.loadBalancer.imageRepository, backend.docker.loadBalancer.imageTag], action: stale}
    defaults: {controlPlaneEndpoint.port: 6443}
    filled: [controlPlaneEndpoint]
    fields: &devCluster {controlPlaneEndpoint, backend: {docker, inMemory}}

  - kind: DockerClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/dockerclustertemplate.go]
    rules: *immutable
    defaults: {controlPlaneEndpoint.port: 6443, controlPlaneEndpoint.host: ""}
    fields: *cluster

  - kind: DevClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/webhooks/devclustertemplate.go]
    rules: *immutable
    defaults: {controlPlaneEndpoint.port: 6443, controlPlaneEndpoint.host: ""}
    fields: *devCluster
