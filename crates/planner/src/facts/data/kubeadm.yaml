source: kubernetes-sigs/cluster-api v1.10.10 and v1.14.0
provider: cluster-api
holdsFor: {since: v1.10, below: v1.15}
kinds:
  - kind: KubeadmConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: &bootstrapFiles
      - bootstrap/kubeadm/api/v1beta1/kubeadmconfig_types.go
      - bootstrap/kubeadm/internal/webhooks/kubeadmconfigtemplate.go
      - bootstrap/kubeadm/webhooks/conversion/kubeadmconfig.go
    rules: &bootstrapRules
      - {fields: [clusterConfiguration.apiVersion, clusterConfiguration.kind], action: none}
      - {fields: [initConfiguration.apiVersion, initConfiguration.kind], action: none}
      - {fields: [joinConfiguration.apiVersion, joinConfiguration.kind], action: none}
      - {fields: [""], action: stale}
    defaults: &bootstrapDefaults
      format: cloud-config
      initConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
      joinConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
      joinConfiguration.discovery.file.kubeConfig.user.exec.apiVersion: client.authentication.k8s.io/v1
    # Commands are here because charts put registry logins and tokens in them.
    secrets: &bootstrapSecrets
      - files.*.content
      - users.*.passwd
      - bootCommands
      - preKubeadmCommands
      - postKubeadmCommands
      - mounts
      - ignition.containerLinuxConfig.additionalConfig
      - initConfiguration.bootstrapTokens.*.token
      - joinConfiguration.discovery.bootstrapToken.token
      - joinConfiguration.discovery.tlsBootstrapToken
      - joinConfiguration.discovery.file.kubeConfig
      - clusterConfiguration.*.extraEnvs.*.value
      - clusterConfiguration.etcd.local.extraEnvs.*.value
    reads: &bootstrapReads
      - {kind: Secret, group: "", name: files.*.contentFrom.secret.name, key: files.*.contentFrom.secret.key, action: stale}
      - {kind: Secret, group: "", name: users.*.passwdFrom.secret.name, key: users.*.passwdFrom.secret.key, action: stale}
    versions: &bootstrapVersions
      v1beta1:
        fields: &config1
          bootCommands:
          preKubeadmCommands:
          postKubeadmCommands:
          format:
          mounts:
          verbosity:
          useExperimentalRetryJoin:
          files: &files {path, owner, permissions, encoding, append, content, contentFormat, contentFrom: &fromSecret {secret: {name, key}}}
          users: &users {name, gecos, groups, primaryGroup, homeDir, shell, sudo, inactive, lockPassword, passwd,
            passwdFrom: *fromSecret, sshAuthorizedKeys}
          ntp: &ntp {enabled, servers}
          ignition: &ignition {containerLinuxConfig: {additionalConfig, strict}}
          diskSetup: &diskSetup
            partitions: {device, layout, diskLayout: {partitionType, percentage}, overwrite, tableType}
            filesystems: {device, filesystem, label, partition, overwrite, replaceFS, extraOpts}
          clusterConfiguration:
            apiVersion:
            kind:
            clusterName:
            kubernetesVersion:
            controlPlaneEndpoint:
            imageRepository:
            featureGates:
            certificatesDir:
            certificateValidityPeriodDays:
            caCertificateValidityPeriodDays:
            encryptionAlgorithm:
            networking: {dnsDomain, podSubnet, serviceSubnet}
            dns: &dns {imageRepository, imageTag}
            scheduler: &component1
              extraArgs:
              extraVolumes: &volumes {name, hostPath, mountPath, pathType, readOnly}
              extraEnvs: &envs
                name:
                value:
                valueFrom: {configMapKeyRef: &keyRef {name, key, optional}, secretKeyRef: *keyRef, fieldRef: {apiVersion, fieldPath},
                  fileKeyRef: {volumeName, path, key, optional}, resourceFieldRef: {containerName, resource, divisor}}
            controllerManager: *component1
            apiServer: {extraArgs, extraVolumes: *volumes, extraEnvs: *envs, certSANs, timeoutForControlPlane}
            etcd:
              external: &externalEtcd {endpoints, caFile, certFile, keyFile}
              local: {imageRepository, imageTag, dataDir, extraArgs, extraEnvs: *envs, serverCertSANs, peerCertSANs}
          initConfiguration:
            apiVersion:
            kind:
            skipPhases:
            patches: &patches {directory}
            localAPIEndpoint: &endpoint {advertiseAddress, bindPort}
            bootstrapTokens: {token, description, ttl, expires, usages, groups}
            nodeRegistration: &node1 {name, criSocket, kubeletExtraArgs, ignorePreflightErrors, imagePullPolicy, imagePullSerial,
              taints: &nodeTaints {key, value, effect, timeAdded}}
          joinConfiguration:
            apiVersion:
            kind:
            skipPhases:
            caCertPath:
            patches: *patches
            nodeRegistration: *node1
            controlPlane: {localAPIEndpoint: *endpoint}
            discovery:
              timeout:
              tlsBootstrapToken:
              bootstrapToken: &joinToken {token, apiServerEndpoint, caCertHashes, unsafeSkipCAVerification}
              file: &joinFile
                kubeConfigPath:
                kubeConfig:
                  cluster: {server, tlsServerName, insecureSkipTLSVerify, certificateAuthorityData, proxyURL}
                  user: {authProvider: {name, config}, exec: {apiVersion, command, args, env: {name, value}, provideClusterInfo}}
      v1beta2:
        fields: &config2
          bootCommands:
          preKubeadmCommands:
          postKubeadmCommands:
          format:
          mounts:
          verbosity:
          files: *files
          users: *users
          ntp: *ntp
          ignition: *ignition
          diskSetup: *diskSetup
          clusterConfiguration:
            controlPlaneEndpoint:
            imageRepository:
            featureGates:
            certificatesDir:
            certificateValidityPeriodDays:
            caCertificateValidityPeriodDays:
            encryptionAlgorithm:
            dns: *dns
            scheduler: &component2 {extraArgs: &args {name, value}, extraVolumes: *volumes, extraEnvs: *envs}
            controllerManager: *component2
            apiServer: {extraArgs: *args, extraVolumes: *volumes, extraEnvs: *envs, certSANs}
            etcd:
              external: *externalEtcd
              local: {imageRepository, imageTag, dataDir, extraArgs: *args, extraEnvs: *envs, serverCertSANs, peerCertSANs}
          initConfiguration:
            skipPhases:
            patches: *patches
            localAPIEndpoint: *endpoint
            bootstrapTokens: {token, description, ttlSeconds, expires, usages, groups}
            nodeRegistration: &node2 {name, criSocket, kubeletExtraArgs: *args, ignorePreflightErrors, imagePullPolicy,
              imagePullSerial, taints: *nodeTaints}
            timeouts: &timeouts {controlPlaneComponentHealthCheckSeconds, kubeletHealthCheckSeconds, kubernetesAPICallSeconds,
              etcdAPICallSeconds, tlsBootstrapSeconds, discoverySeconds}
          joinConfiguration:
            skipPhases:
            caCertPath:
            patches: *patches
            nodeRegistration: *node2
            timeouts: *timeouts
            controlPlane: {localAPIEndpoint: *endpoint}
            discovery: {tlsBootstrapToken, bootstrapToken: *joinToken, file: *joinFile}
        drops:
          - useExperimentalRetryJoin
          - clusterConfiguration.clusterName
          - clusterConfiguration.kubernetesVersion
          - clusterConfiguration.networking
        moves:
          initConfiguration.bootstrapTokens.*.ttlSeconds: initConfiguration.bootstrapTokens.*.ttl
          initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds: clusterConfiguration.apiServer.timeoutForControlPlane
          joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds: clusterConfiguration.apiServer.timeoutForControlPlane
          joinConfiguration.timeouts.tlsBootstrapSeconds: joinConfiguration.discovery.timeout

  - kind: KubeadmConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: *bootstrapFiles
    rules: *bootstrapRules
    defaults: *bootstrapDefaults
    filled:
      - joinConfiguration.discovery.bootstrapToken
      - clusterConfiguration.clusterName
      - clusterConfiguration.controlPlaneEndpoint
      - clusterConfiguration.kubernetesVersion
      - clusterConfiguration.networking
    secrets: *bootstrapSecrets
    reads: *bootstrapReads
    versions: *bootstrapVersions

  - kind: KubeadmControlPlane
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    refusesSkippedMinor: true
    checked:
      - controlplane/kubeadm/internal/filters.go
      - controlplane/kubeadm/internal/webhooks/kubeadm_control_plane.go
      - controlplane/kubeadm/pkg/filters.go
      - controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go
    rules:
      - fields:
          - kubeadmConfigSpec.clusterConfiguration.controlPlaneEndpoint
          - kubeadmConfigSpec.clusterConfiguration.certificatesDir
          - kubeadmConfigSpec.clusterConfiguration.caCertificateValidityPeriodDays
        action: blocked
      # From v1.11 on, objects are stored in v1beta2, which has no place for these.
      - fields: &dropped
          - kubeadmConfigSpec.clusterConfiguration.networking
          - kubeadmConfigSpec.clusterConfiguration.clusterName
          - kubeadmConfigSpec.clusterConfiguration.kubernetesVersion
          - kubeadmConfigSpec.*.apiVersion
          - kubeadmConfigSpec.*.kind
        versions: &converted {since: v1.11}
        action: none
      - {fields: *dropped, action: blocked}
      - {fields: [kubeadmConfigSpec.useExperimentalRetryJoin], versions: *converted, action: none}
      - fields: [machineTemplate.readinessGates, kubeadmConfigSpec.clusterConfiguration.etcd.local.extraEnvs]
        versions: {below: v1.11}
        action: blocked
      - {fields: [kubeadmConfigSpec.clusterConfiguration.dns], action: update}
      - {fields: [kubeadmConfigSpec.joinConfiguration.discovery.timeout], versions: *converted, action: roll}
      - {fields: [kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane], versions: *converted, action: stale}
      - {fields: [kubeadmConfigSpec.joinConfiguration.discovery], action: stale}
      - fields: [kubeadmConfigSpec.initConfiguration]
        action: roll
        why: initConfiguration reaches only the machine that founded the cluster, if it still runs
      - {fields: [kubeadmConfigSpec, version], action: roll}
      - {fields: [rolloutAfter, rolloutBefore], action: update, change: [removed]}
      - {fields: [rolloutAfter], action: roll, why: machines older than rolloutAfter are replaced once that time has passed}
      - {fields: [rolloutBefore], action: update, change: [lowered]}
      - fields: [rolloutBefore]
        action: unknown
        why: machines whose certificates expire within that many days are replaced; see status.certificatesExpiryDate of each Machine
      - fields:
          - machineTemplate.metadata
          - machineTemplate.nodeDrainTimeout
          - machineTemplate.nodeDeletionTimeout
          - machineTemplate.nodeVolumeDetachTimeout
          - machineTemplate.taints
          - machineTemplate.readinessGates
          - remediationStrategy
          - rolloutStrategy
          - machineNamingStrategy
        action: update
    # kubeadm taints a control plane's nodes unless it is given an empty list.
    emptyLists: [kubeadmConfigSpec.*.nodeRegistration.taints]
    defaults:
      rolloutStrategy.type: RollingUpdate
      rolloutStrategy.rollingUpdate.maxSurge: 1
      remediationStrategy.retryPeriod: 0s
      kubeadmConfigSpec.format: cloud-config
      kubeadmConfigSpec.initConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
      kubeadmConfigSpec.joinConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
      kubeadmConfigSpec.joinConfiguration.discovery.file.kubeConfig.user.exec.apiVersion: client.authentication.k8s.io/v1
    secrets: &controlPlaneSecrets
      - kubeadmConfigSpec.files.*.content
      - kubeadmConfigSpec.users.*.passwd
      - kubeadmConfigSpec.bootCommands
      - kubeadmConfigSpec.preKubeadmCommands
      - kubeadmConfigSpec.postKubeadmCommands
      - kubeadmConfigSpec.mounts
      - kubeadmConfigSpec.ignition.containerLinuxConfig.additionalConfig
      - kubeadmConfigSpec.initConfiguration.bootstrapTokens.*.token
      - kubeadmConfigSpec.joinConfiguration.discovery.bootstrapToken.token
      - kubeadmConfigSpec.joinConfiguration.discovery.tlsBootstrapToken
      - kubeadmConfigSpec.joinConfiguration.discovery.file.kubeConfig
      - kubeadmConfigSpec.clusterConfiguration.*.extraEnvs.*.value
      - kubeadmConfigSpec.clusterConfiguration.etcd.local.extraEnvs.*.value
    reads: &controlPlaneReads
      - {kind: Secret, group: "", action: stale,
        name: kubeadmConfigSpec.files.*.contentFrom.secret.name, key: kubeadmConfigSpec.files.*.contentFrom.secret.key}
      - {kind: Secret, group: "", action: stale,
        name: kubeadmConfigSpec.users.*.passwdFrom.secret.name, key: kubeadmConfigSpec.users.*.passwdFrom.secret.key}
    versions:
      v1beta1:
        fields:
          replicas:
          version:
          rolloutAfter:
          kubeadmConfigSpec: *config1
          rolloutBefore: &before {certificatesExpiryDays}
          rolloutStrategy: &strategy {type, rollingUpdate: {maxSurge}}
          remediationStrategy: &remediation1 {maxRetry, retryPeriod, minHealthyPeriod}
          machineNamingStrategy: {template}
          machineTemplate:
            metadata: &metadata {labels, annotations}
            infrastructureRef: {apiVersion, kind, name, namespace, uid, resourceVersion, fieldPath}
            readinessGates: &gates {conditionType, polarity}
            taints: &taints {key, value, effect, propagation}
            nodeDrainTimeout:
            nodeDeletionTimeout:
            nodeVolumeDetachTimeout:
      v1beta2:
        fields:
          replicas:
          version:
          kubeadmConfigSpec: *config2
          rollout: &rollout {after, before: *before, strategy: *strategy}
          remediation: &remediation2 {maxRetry, retryPeriodSeconds, minHealthyPeriodSeconds}
          machineNaming: {template}
          machineTemplate:
            metadata: *metadata
            spec:
              infrastructureRef: {apiGroup, kind, name}
              readinessGates: *gates
              taints: *taints
              deletion: &deletion {nodeDrainTimeoutSeconds, nodeDeletionTimeoutSeconds, nodeVolumeDetachTimeoutSeconds}
        drops: &controlPlaneDrops
          - kubeadmConfigSpec.useExperimentalRetryJoin
          - kubeadmConfigSpec.clusterConfiguration.clusterName
          - kubeadmConfigSpec.clusterConfiguration.kubernetesVersion
          - kubeadmConfigSpec.clusterConfiguration.networking
          - kubeadmConfigSpec.*.apiVersion
          - kubeadmConfigSpec.*.kind
        moves: &controlPlaneMoves
          rollout.after: rolloutAfter
          rollout.before: rolloutBefore
          rollout.strategy: rolloutStrategy
          machineNaming: machineNamingStrategy
          remediation.maxRetry: remediationStrategy.maxRetry
          remediation.retryPeriodSeconds: remediationStrategy.retryPeriod
          remediation.minHealthyPeriodSeconds: remediationStrategy.minHealthyPeriod
          machineTemplate.spec.infrastructureRef: machineTemplate.infrastructureRef
          machineTemplate.spec.readinessGates: machineTemplate.readinessGates
          machineTemplate.spec.taints: machineTemplate.taints
          machineTemplate.spec.deletion.nodeDrainTimeoutSeconds: machineTemplate.nodeDrainTimeout
          machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds: machineTemplate.nodeDeletionTimeout
          machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds: machineTemplate.nodeVolumeDetachTimeout
          kubeadmConfigSpec.initConfiguration.bootstrapTokens.*.ttlSeconds: kubeadmConfigSpec.initConfiguration.bootstrapTokens.*.ttl
          kubeadmConfigSpec.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds:
            kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane
          kubeadmConfigSpec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds:
            kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane
          kubeadmConfigSpec.joinConfiguration.timeouts.tlsBootstrapSeconds: kubeadmConfigSpec.joinConfiguration.discovery.timeout

  - kind: KubeadmControlPlaneTemplate
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    checked: [controlplane/kubeadm/webhooks/admission/kubeadmcontrolplanetemplate.go]
    rules: [{fields: [""], action: blocked}]
    defaults:
      rolloutStrategy.type: RollingUpdate
      rolloutStrategy.rollingUpdate.maxSurge: 1
      remediationStrategy.retryPeriod: 0s
      kubeadmConfigSpec.format: cloud-config
      kubeadmConfigSpec.initConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
      kubeadmConfigSpec.joinConfiguration.nodeRegistration.imagePullPolicy: IfNotPresent
    secrets: *controlPlaneSecrets
    reads: *controlPlaneReads
    versions:
      v1beta1:
        fields:
          rolloutAfter:
          kubeadmConfigSpec: *config1
          rolloutBefore: *before
          rolloutStrategy: *strategy
          remediationStrategy: *remediation1
          machineNamingStrategy: {template}
          machineTemplate: {metadata: *metadata, taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout}
      v1beta2:
        fields:
          kubeadmConfigSpec: *config2
          rollout: *rollout
          remediation: *remediation2
          machineNaming: {template}
          machineTemplate: {metadata: *metadata, spec: {taints: *taints, deletion: *deletion}}
        drops: *controlPlaneDrops
        moves: *controlPlaneMoves
