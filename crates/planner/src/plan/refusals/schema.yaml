# What the schemas of Cluster API's own kinds, and the plainest checks of its webhooks, ask of a field. The facts have the
# fields' names, and this file their types and bounds, from v1.10.2 and v1.13.4.
#
# A field is named by the end of its path, without list indices; the path starts with the kind. Every entry that fits counts.
# A field with no `is` is a map if the facts give it fields, and else a string.
#   api, versions  limit an entry to one API version, or to some releases
#   requires       the keys that a map, or each item of a list, must have
#   excludes       keys of which it may have only one
#   unique         the keys that tell a list's items apart

- {fields: [replicas, verbosity, maxRetry, progressDeadlineSeconds, revisionHistoryLimit, minReadySeconds, port, bindPort], is: integer}
- fields: [nodeDrainTimeoutSeconds, nodeDeletionTimeoutSeconds, nodeVolumeDetachTimeoutSeconds, nodeStartupTimeoutSeconds,
    timeoutSeconds, ttlSeconds, retryPeriodSeconds, minHealthyPeriodSeconds, controlPlaneComponentHealthCheckSeconds,
    kubeletHealthCheckSeconds, kubernetesAPICallSeconds, etcdAPICallSeconds, tlsBootstrapSeconds, discoverySeconds]
  is: integer
  min: 0
- {fields: [MachineDeployment.replicas, MachineSet.replicas, MachinePool.replicas], min: 0}
- {fields: [minReadySeconds], api: v1beta2, min: 0}
- {fields: [apiServerPort], is: integer}
- {fields: [apiServerPort, port, bindPort], api: v1beta2, min: 1, max: 65535}
- {fields: [certificatesExpiryDays], is: integer, min: 7}
- {fields: [certificateValidityPeriodDays], is: integer, min: 1, max: 1095}
- {fields: [caCertificateValidityPeriodDays], is: integer, min: 1, max: 36500}
- {fields: [percentage], is: integer, min: 1, max: 100}
- fields: [paused, enable, enabled, append, inactive, lockPassword, strict, overwrite, layout, readOnly, optional,
    imagePullSerial, useExperimentalRetryJoin, unsafeSkipCAVerification, insecureSkipTLSVerify, provideClusterInfo,
    variables.required, matchResources.controlPlane, infrastructureCluster]
  is: boolean
- fields: [variables.value, overrides.value, jsonPatches.value, openAPIV3Schema, featureGates, divisor, mounts,
    KubeadmControlPlane.rollout.strategy.rollingUpdate.maxSurge, rolloutStrategy.rollingUpdate.maxSurge]
  is: anything
- {fields: [maxSurge, maxUnavailable, maxInFlight, maxUnhealthy, unhealthyLessThanOrEqualTo], is: integerOrString, format: percentage}

- {fields: [labels, matchLabels], is: stringMap, keys: labelKey, format: labelValue}
- {fields: [annotations], is: stringMap, keys: labelKey}
- {fields: [settings, authProvider.config], is: stringMap}
- {fields: [extraArgs, kubeletExtraArgs], api: v1beta1, is: stringMap}
- {fields: [extraArgs, kubeletExtraArgs], api: v1beta2, is: maps, requires: [name, value], unique: [name]}
- fields: [values, cidrBlocks, failureDomains, providerIDList, kubernetesVersions, names, bootCommands, preKubeadmCommands,
    postKubeadmCommands, sshAuthorizedKeys, servers, extraOpts, certSANs, serverCertSANs, peerCertSANs, endpoints, skipPhases,
    usages, bootstrapTokens.groups, ignorePreflightErrors, caCertHashes, exec.args]
  is: strings

- {fields: [matchExpressions], is: maps, requires: [key, operator]}
- {fields: [readinessGates, availabilityGates], is: maps, requires: [conditionType], unique: [conditionType]}
- {fields: [taints], is: maps, requires: [key, effect]}
- fields: &machineTaints [spec.taints, Machine.taints, machineTemplate.taints, controlPlane.taints, machineDeployments.taints,
    machinePools.taints]
  requires: [propagation]
  unique: [key, effect]
- {fields: *machineTaints, versions: {below: v1.12}, isTooNew: true}
- {fields: [unhealthyMachineConditions], versions: {below: v1.12}, isTooNew: true}
- {fields: [unhealthyConditions, unhealthyNodeConditions, unhealthyMachineConditions], is: maps, requires: [type, status]}
- {fields: [unhealthyConditions, unhealthyMachineConditions], api: v1beta1, requires: [timeout]}
- {fields: [unhealthyNodeConditions, unhealthyMachineConditions], api: v1beta2, requires: [timeoutSeconds]}
- {fields: [topology.variables, overrides], is: maps, requires: [name], unique: [name]}
- {fields: [topology.workers.machineDeployments, topology.workers.machinePools], is: maps, requires: [name, class], unique: [name]}
- {fields: [ClusterClass.workers.machineDeployments, ClusterClass.workers.machinePools], is: maps, requires: [class], unique: [class]}
- {fields: [ClusterClass.variables], is: maps, requires: [name, required, schema], unique: [name]}
- {fields: [ClusterClass.patches], is: maps, requires: [name], unique: [name], excludes: [definitions, external]}
- {fields: [definitions], is: maps, requires: [selector, jsonPatches]}
- {fields: [jsonPatches], is: maps, requires: [op, path], excludes: [value, valueFrom]}
- {fields: [jsonPatches.valueFrom], excludes: [variable, template]}
- {fields: [files], is: maps, requires: [path], unique: [path], excludes: [content, contentFrom]}
- {fields: [users], is: maps, requires: [name], excludes: [passwd, passwdFrom]}
- {fields: [partitions], is: maps, requires: [device], excludes: [layout, diskLayout]}
- {fields: [filesystems], is: maps, requires: [device, filesystem]}
- {fields: [diskLayout], is: maps, requires: [percentage]}
- {fields: [extraVolumes], is: maps, requires: [name, hostPath, mountPath]}
- {fields: [extraEnvs, exec.env], is: maps, requires: [name]}
- {fields: [bootstrapTokens], is: maps, requires: [token]}

- {fields: [MachineDeployment, MachineSet, MachinePool], requires: [clusterName, template]}
- {fields: [MachineDeployment], api: v1beta2, requires: [selector]}
- {fields: [Machine, MachineDeployment.template.spec, MachineSet.template.spec, MachinePool.template.spec], requires: [clusterName, bootstrap, infrastructureRef]}
- {fields: [MachineHealthCheck], requires: [clusterName, selector]}
- {fields: [KubeadmControlPlane], requires: [version, machineTemplate]}
- {fields: [topology], requires: [version]}
- {fields: [topology], api: v1beta2, requires: [classRef]}
- {fields: [infrastructureRef, controlPlaneRef, configRef], api: v1beta2, requires: [apiGroup, kind, name]}
- {fields: [templateRef], requires: [apiVersion, kind, name]}
- {fields: [machineDeployments.rollout.strategy], requires: [type]}
- {fields: [contentFrom.secret, passwdFrom.secret], requires: [name, key]}
- {fields: [etcd], excludes: [local, external]}
- {fields: [etcd.external], requires: [endpoints, caFile, certFile, keyFile]}

- {fields: [strategy.type], oneOf: [RollingUpdate, OnDelete]}
- {fields: [KubeadmControlPlane.rollout.strategy.type, rolloutStrategy.type], oneOf: [RollingUpdate]}
- {fields: [deletePolicy, deletion.order], oneOf: [Random, Newest, Oldest]}
- {fields: [matchExpressions.operator], oneOf: [In, NotIn, Exists, DoesNotExist]}
- {fields: [polarity], oneOf: [Positive, Negative]}
- {fields: [propagation], oneOf: [Always, OnInitialization]}
- fields: [spec.taints.effect, controlPlane.taints.effect, machineDeployments.taints.effect]
  oneOf: [NoSchedule, PreferNoSchedule, NoExecute]
- {fields: [unhealthyMachineConditions.status], oneOf: ["True", "False", Unknown]}
- {fields: [jsonPatches.op], oneOf: [add, replace, remove]}
- {fields: [format], oneOf: [cloud-config, ignition]}
- {fields: [files.encoding], oneOf: [base64, gzip, gzip+base64]}
- {fields: [imagePullPolicy], oneOf: [Always, IfNotPresent, Never]}
- {fields: [tableType], oneOf: [mbr, gpt]}
- {fields: [encryptionAlgorithm], oneOf: [ECDSA-P256, ECDSA-P384, RSA-2048, RSA-3072, RSA-4096]}

- {fields: [MachineDeployment.template.spec.version, MachineSet.template.spec.version, MachinePool.template.spec.version, Machine.version, KubeadmControlPlane.version, topology.version], format: version}
- {fields: [KubeadmControlPlane.kubeadmConfigSpec.clusterConfiguration.dns.imageTag], format: imageVersion}
- fields: [nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout, nodeStartupTimeout, timeout, ttl, retryPeriod,
    minHealthyPeriod, timeoutForControlPlane]
  format: duration
- {fields: [rolloutAfter, rollout.after], format: time}
- {fields: [cidrBlocks], format: addressRange}
- {fields: [unhealthyRange, unhealthyInRange], format: countRange}
- {fields: [spec.taints.key], format: labelKey}
- {fields: [spec.taints.value], format: labelValue}
- {fields: [infrastructureRef.name, controlPlaneRef.name, configRef.name, templateRef.name, classRef.name], api: v1beta2, format: name}
- {fields: [topology.workers.machineDeployments.name, topology.workers.machinePools.name], format: labelValue}
- {fields: [machineNaming.template, machineNamingStrategy.template], format: machineName}

# In v1beta2 no string, list or map may be empty, but for these. A later release drops what is empty in v1beta1.
- fields: [extraArgs.value, kubeletExtraArgs.value, extraEnvs.value, taints.value, dataSecretName, pathType, selector,
    matchExpressions, values, nodeRegistration.taints, joinConfiguration.controlPlane, definitions, names, failureDomains,
    providerIDList, filesystems, partitions, extraOpts, servers, sshAuthorizedKeys, bootstrap, template.spec.bootstrap, valueFrom,
    external, machineDeploymentClass, machinePoolClass]
  mayBeEmpty: true
- {fields: [failureDomain], versions: {since: v1.10, below: v1.11}, format: notEmpty}
