# What an edit of an EKS Anywhere cluster file does, read from aws/eks-anywhere v0.26.1: the webhooks and defaults in
# pkg/api/v1alpha1, pkg/validations/upgradevalidations, pkg/clusterapi/workers.go, and the templates of three providers.
#
# The first rule that fits wins, and a field that none fits is `unknown`. A field starts with its part: `own` is the entry
# of the group, the control plane or etcd; `cluster` the rest of the Cluster; `machine` and `datacenter` their configs.
#   of         the roles that a rule is for; all unless set
#   providers  the providers whose templates were read for it; any unless set
#   when       `added`, `lost` (removed, emptied, or a list cut short), or `sameConfig` (the machine config keeps its name)

- fields: [cluster.managementCluster, cluster.datacenterRef, cluster.proxyConfiguration, own.endpoint,
    cluster.clusterNetwork.pods, cluster.clusterNetwork.services, cluster.clusterNetwork.dns, cluster.clusterNetwork.nodes]
  action: blocked
  why: &immutable EKS Anywhere refuses a change to this field
- {fields: [datacenter.server, datacenter.datacenter, datacenter.network], providers: [VSphere], action: blocked, why: *immutable}
- {fields: [machine.osFamily, machine.storagePolicyName], providers: [VSphere], when: sameConfig, action: blocked, why: *immutable}
- {fields: [machine.affinity, machine.affinityGroupIds], providers: [CloudStack], when: sameConfig, action: blocked, why: *immutable}

- fields: [cluster.eksaVersion, cluster.bundlesRef]
  action: unknown
  why: another release of EKS Anywhere brings other images and patch versions, which as a rule replaces every machine
- fields: [own.count, own.autoscalingConfiguration, own.upgradeRolloutStrategy, own.machineHealthCheck, cluster.machineHealthCheck]
  action: update
# The contents of the two configs decide, not their names.
- {fields: [own.machineGroupRef.name], providers: [VSphere, CloudStack], action: update}

# No template of a machine reads these.
- fields: &elsewhere [cluster.gitOpsRef, cluster.packages, cluster.licenseToken, cluster.clusterNetwork.cniConfig.cilium]
  of: [controlPlane]
  providers: &read [VSphere, CloudStack, Docker]
  action: update
- {fields: *elsewhere, providers: *read, action: none}
- {fields: [datacenter.insecure], providers: [VSphere], of: [controlPlane], action: update}
- {fields: [datacenter.insecure], providers: [VSphere], action: none}
- fields: [cluster.identityProviderRefs, cluster.podIamConfig, cluster.etcdEncryption]
  of: [workers, etcd]
  providers: *read
  action: none

- {fields: [own.labels, own.taints, own.kubeletConfiguration], of: [workers], providers: *read, action: roll}
- {fields: [own.failureDomains], of: [workers], providers: [VSphere], action: roll}
- {fields: [own.labels, cluster.identityProviderRefs, cluster.podIamConfig, OIDCConfig], of: [controlPlane], providers: *read, action: roll}
- fields: [own.taints, own.kubeletConfiguration, own.certSans, own.apiServerExtraArgs, own.auditPolicyContent,
    own.skipAdmissionForSystemResources, cluster.etcdEncryption]
  of: [controlPlane]
  providers: [VSphere]
  action: roll

- fields: [machine, datacenter.thumbprint, cluster.registryMirrorConfiguration]
  when: lost
  action: unknown
  why: EKS Anywhere fills in some fields that are left out, and doesn't notice that others are gone
- fields: [machine.template, machine.cloneMode, machine.diskGiB, machine.users]
  providers: [VSphere]
  when: added
  action: unknown
  why: EKS Anywhere filled this field in itself, and the machines stay only if it chose the same
- {fields: [machine.networks], of: [controlPlane, etcd], providers: [VSphere], action: none}
- fields: [machine.template, machine.cloneMode, machine.diskGiB, machine.numCPUs, machine.memoryMiB, machine.datastore,
    machine.folder, machine.resourcePool, machine.storagePolicyName, machine.networks, machine.tags, machine.osFamily,
    machine.users, machine.hostOSConfiguration, datacenter.thumbprint]
  providers: [VSphere]
  action: roll
- fields: [machine.template, machine.computeOffering, machine.diskOffering, machine.userCustomDetails, machine.symlinks,
    machine.affinity, machine.affinityGroupIds, machine.users]
  providers: [CloudStack]
  action: roll
- {fields: [cluster.registryMirrorConfiguration], of: [workers, controlPlane], providers: *read, action: roll}
