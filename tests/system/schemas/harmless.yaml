# The fields that may change while every machine stays. Each source is a file of kubernetes-sigs/cluster-api v1.10.10
# or v1.14.0. A field is listed if its path, from `spec`, has one of these runs of steps in it.

- source: core/reconcilers/machinedeployment/mdutil/util.go leaves these out when it looks for a MachineSet that fits
  kinds: [MachineDeployment]
  fields: [template.metadata, readinessGates, taints, minReadySeconds, deletion, nodeDrainTimeout, nodeDeletionTimeout,
    nodeVolumeDetachTimeout]

- source: internal/controllers/machinedeployment/machinedeployment_sync.go reads these only to pace a roll or name a machine
  kinds: [MachineDeployment]
  fields: [strategy, remediation, paused, machineNaming, machineNamingStrategy, progressDeadlineSeconds, revisionHistoryLimit]

- source: internal/controllers/machineset/machineset_controller.go copies these to running Machines, or keeps them for later
  kinds: [MachineSet]
  fields: [template.metadata, readinessGates, taints, minReadySeconds, deletion, deletePolicy, nodeDrainTimeout,
    nodeDeletionTimeout, nodeVolumeDetachTimeout, machineNaming, machineNamingStrategy]

- source: core/reconcilers/machine and core/reconcilers/machinepool use these for a node's status and for its deletion
  kinds: [Machine, MachinePool]
  fields: [template.metadata, readinessGates, taints, minReadySeconds, deletion, nodeDrainTimeout, nodeDeletionTimeout,
    nodeVolumeDetachTimeout]

- source: the values tried here raise the count, and each owner's controller then only adds machines
  kinds: [MachineDeployment, MachineSet, MachinePool, KubeadmControlPlane, Cluster]
  fields: [replicas]

- source: in v1beta2 a reference is a group, a kind and a name, and the conversion drops the rest
  kinds: [MachineDeployment, MachineSet, Machine, MachinePool, KubeadmControlPlane, ClusterClass]
  fields: [fieldPath, resourceVersion, uid, infrastructureRef.namespace, configRef.namespace, ref.namespace]

- source: controlplane/kubeadm/pkg/filters.go compares the version, the template's name and kubeadmConfigSpec less these
  kinds: [KubeadmControlPlane, KubeadmControlPlaneTemplate]
  fields: [clusterConfiguration.dns, machineTemplate.metadata, readinessGates, machineTemplate.spec.taints, deletion,
    nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout, remediation, remediationStrategy, machineNaming,
    machineNamingStrategy]

- source: bootstrap/kubeadm/pkg/types/utils.go chooses kubeadm's API version from the Kubernetes version
  kinds: [KubeadmConfig, KubeadmConfigTemplate]
  fields: [clusterConfiguration.apiVersion, clusterConfiguration.kind, initConfiguration.apiVersion, initConfiguration.kind,
    joinConfiguration.apiVersion, joinConfiguration.kind]

- source: controllers/external/util.go uses a template's metadata only for the labels and annotations of a copy
  kinds: [KubeadmConfigTemplate, KubeadmControlPlaneTemplate, DockerMachineTemplate, VSphereMachineTemplate, CloudStackMachineTemplate]
  fields: [spec.template.metadata]

- source: internal/controllers/cluster reads these for the Cluster's status, and only new machines are configured from them
  kinds: [Cluster]
  fields: [availabilityGates, paused, clusterNetwork, controlPlaneEndpoint]

- source: exp/topology/desiredstate/desired_state.go hands these to fields that are listed above, or to a health check
  kinds: [Cluster, ClusterClass]
  fields: [metadata, readinessGates, taints, minReadySeconds, deletion, nodeDrainTimeout, nodeDeletionTimeout,
    nodeVolumeDetachTimeout, strategy, machineHealthCheck, healthCheck, naming, namingStrategy, infrastructureNamingStrategy,
    availabilityGates]

- source: exp/topology/desiredstate/desired_state.go doesn't read these
  kinds: [Cluster]
  fields: [topology.rolloutAfter, definitionFrom]

- source: core/reconcilers/topology/cluster/patches gives a variable no effect but through a patch, and none here reads these
  kinds: [Cluster]
  fields: [variables.overrides]

- source: core/webhooks/admission/clusterclass.go uses these to check and describe, and the defaults tried here reach no patch
  kinds: [ClusterClass]
  fields: [spec.variables, patches.*.name, patches.*.description, validateExtension, validateTopologyExtension,
    discoverVariablesExtension]

- source: core/reconcilers/topology/cluster/patches applies a patch only if this gives true, and neither value tried here does
  kinds: [ClusterClass]
  fields: [patches.*.enabledIf]

- source: exp/topology/desiredstate/upgrade_plan.go reads these only when a Cluster's version changes
  kinds: [ClusterClass]
  fields: [kubernetesVersions, upgrade]

- source: core/webhooks/admission/patch_validation.go refuses the patch that these make, as it has two values or selects nothing more
  kinds: [ClusterClass]
  fields: [jsonPatches.*.op, jsonPatches.*.value, valueFrom.template, matchResources.machinePoolClass]
