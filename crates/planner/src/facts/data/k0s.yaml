source: k0sproject/k0smotron v2.1.0
provider: k0smotron
holdsFor: {since: v2.1, below: v2.2}
kinds:
  - kind: K0sWorkerConfigTemplate
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: &workerFiles [api/bootstrap/v1beta2/worker_bootstrap_webhook.go, api/bootstrap/v1beta1/k0s_worker_config_conversion.go]
    rules: &stale [{fields: [""], action: stale}]
    defaults: &workerDefaults {k0sInstallDir: /usr/local/bin, useSystemHostname: false, preInstalledK0s: false,
      provisioner.platform: linux, provisioner.type: cloud-config}
    secrets: &workerSecrets [files.*.content, preStartCommands, postStartCommands, ignition.additionalConfig,
      preK0sCommands, postK0sCommands, provisioner.ignition.additionalConfig]
    reads: &workerReads
      - {kind: Secret, group: "", name: files.*.contentFrom.secretRef.name, key: files.*.contentFrom.secretRef.key, action: stale}
      - {kind: ConfigMap, group: "", name: files.*.contentFrom.configMapRef.name, key: files.*.contentFrom.configMapRef.key, action: stale}
      - {kind: Secret, group: "", name: customUserDataRef.secretRef.name, key: customUserDataRef.secretRef.key, action: stale}
      - {kind: ConfigMap, group: "", name: customUserDataRef.configMapRef.name, key: customUserDataRef.configMapRef.key, action: stale}
    versions: &workerVersions
      v1beta1:
        fields: {args, customUserDataRef, downloadURL, files, ignition, k0sInstallDir, postStartCommands, preInstalledK0s,
          preStartCommands, secretMetadata, useSystemHostname, version, workingDir}
      v1beta2:
        fields: {args, downloadURL, files, k0sInstallDir, postK0sCommands, preInstalledK0s, preK0sCommands, provisioner,
          secretMetadata, useSystemHostname, version, workingDir}
        moves:
          preK0sCommands: preStartCommands
          postK0sCommands: postStartCommands
          provisioner.ignition: ignition
          provisioner.customUserDataRef: customUserDataRef

  - kind: K0sWorkerConfig
    group: bootstrap.cluster.x-k8s.io
    role: bootstrap
    checked: *workerFiles
    rules: *stale
    defaults: *workerDefaults
    secrets: *workerSecrets
    reads: *workerReads
    versions: *workerVersions

  - kind: K0sControlPlane
    group: controlplane.cluster.x-k8s.io
    role: controlPlane
    refusesSkippedMinor: true
    checked: [internal/controller/controlplane/helper.go, internal/controller/controlplane/inplace.go, internal/util/dynamic_config.go]
    rules:
      - fields: [k0sConfigSpec.k0s.spec.api, k0sConfigSpec.k0s.spec.storage]
        action: stale
        why: machines made by k0smotron before v1.10 are replaced for this
      - {fields: [k0sConfigSpec.k0s], action: update}
      - {fields: [k0sConfigSpec], action: roll}
      - {fields: [version], action: roll, when: {field: updateStrategy, is: Recreate}}
      - {fields: [version], action: roll, when: {field: updateStrategy, is: RecreateDeleteFirst}}
      - {fields: [version], action: update, why: k0s upgrades each machine in place and restarts on it}
      - {fields: [updateStrategy, machineTemplate.metadata, kubeconfigSecretMetadata], action: update}
    defaults:
      updateStrategy: InPlace
      k0sConfigSpec.k0sInstallDir: /usr/local/bin
      k0sConfigSpec.downloadURL: https://get.k0s.sh
      k0sConfigSpec.preInstalledK0s: false
      k0sConfigSpec.useSystemHostname: false
      k0sConfigSpec.provisioner.platform: linux
      k0sConfigSpec.provisioner.type: cloud-config
      k0sConfigSpec.tunneling.enabled: false
      k0sConfigSpec.tunneling.mode: tunnel
      k0sConfigSpec.tunneling.serverNodePort: 31700
      k0sConfigSpec.tunneling.tunnelingNodePort: 31443
    filled: [k0sConfigSpec.tunneling.serverAddress, k0sConfigSpec.k0s.spec.api.externalAddress, k0sConfigSpec.k0s.spec.api.sans,
      k0sConfigSpec.k0s.spec.network.podCIDR, k0sConfigSpec.k0s.spec.network.serviceCIDR, k0sConfigSpec.k0s.spec.network.clusterDomain]
    secrets:
      - k0sConfigSpec.files.*.content
      - k0sConfigSpec.preStartCommands
      - k0sConfigSpec.postStartCommands
      - k0sConfigSpec.preK0sCommands
      - k0sConfigSpec.postK0sCommands
      - k0sConfigSpec.ignition.additionalConfig
      - k0sConfigSpec.provisioner.ignition.additionalConfig
      - k0sConfigSpec.k0s.spec.storage.kine
      - k0sConfigSpec.k0s.spec.extensions.helm.charts.*.values
      - k0sConfigSpec.k0s.spec.extensions.helm.repositories.*.password
      - k0sConfigSpec.k0s.spec.network.controlPlaneLoadBalancing.keepalived.vrrpInstances.*.authPass
    reads:
      - {kind: Secret, group: "", action: stale,
        name: k0sConfigSpec.files.*.contentFrom.secretRef.name, key: k0sConfigSpec.files.*.contentFrom.secretRef.key}
      - {kind: ConfigMap, group: "", action: stale,
        name: k0sConfigSpec.files.*.contentFrom.configMapRef.name, key: k0sConfigSpec.files.*.contentFrom.configMapRef.key}
    versions:
      v1beta1:
        fields: {k0sConfigSpec: {args, customUserDataRef, downloadURL, files, ignition, k0s, k0sInstallDir, postStartCommands,
          preInstalledK0s, preStartCommands, tunneling, useSystemHostname, workingDir}, kubeconfigSecretMetadata: {annotations,
          labels}, machineTemplate: {infrastructureRef, metadata}, replicas, updateStrategy, version}
      v1beta2:
        fields: {k0sConfigSpec: {args, downloadURL, files, k0s, k0sInstallDir, postK0sCommands, preInstalledK0s, preK0sCommands,
          provisioner, secretMetadata, tunneling, useSystemHostname, workingDir}, kubeconfigSecretMetadata: {annotations, labels},
          machineTemplate: {infrastructureRef, metadata}, replicas, updateStrategy, version}
        moves:
          k0sConfigSpec.preK0sCommands: k0sConfigSpec.preStartCommands
          k0sConfigSpec.postK0sCommands: k0sConfigSpec.postStartCommands
          k0sConfigSpec.provisioner.ignition: k0sConfigSpec.ignition
          k0sConfigSpec.provisioner.customUserDataRef: k0sConfigSpec.customUserDataRef

  # It runs as pods. Its address, certificates and storage have no rule, as the workers may be lost with them.
  # Flags, mounts and manifests are taken on trust, though some could cut the workers off too.
  - kind: K0smotronControlPlane
    group: controlplane.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [internal/controller/controlplane/k0smotron_controlplane_controller.go,
      api/k0smotron.io/v1beta1/k0smotroncluster_conversion.go, api/controlplane/v1beta2/k0smotron_controlplane_webhook.go,
      api/k0smotron.io/v1beta2/k0smotroncluster_webhook.go, internal/controller/k0smotron.io/k0smotroncluster_configmap.go,
      internal/controller/k0smotron.io/k0smotroncluster_entrypoint.go, internal/controller/k0smotron.io/k0smotroncluster_etcd.go,
      internal/controller/k0smotron.io/k0smotroncluster_service.go,
      internal/controller/k0smotron.io/k0smotroncluster_statefulset.go]
    rules:
      - {fields: [replicas], action: blocked, when: {field: storage.type, is: nats}}
      - fields: [k0sConfig.spec.api.externalAddress, k0sConfig.spec.network.nodeLocalLoadBalancing.enabled]
        action: unknown
        why: this can change the address that the workers use, so check that they still reach the API server
      - fields: [service.annotations]
        when: {field: service.type, is: LoadBalancer}
        action: unknown
        why: the workers are lost if the load balancer gets another address, so check that it keeps its own
      - fields: [version, replicas, image, controllerPlaneFlags, k0sConfig, manifests, mounts, monitoring, resources,
          serviceAccount, topologySpreadConstraints, kubeconfigSecretMetadata, service.labels, service.annotations, etcd.image,
          etcd.args, etcd.resources, etcd.defragJob]
        action: update
    defaults: {replicas: 1, image: quay.io/k0sproject/k0s, ingress.port: 443, kubeconfigRef.key: value, service.type: ClusterIP,
      service.apiPort: 30443, service.konnectivityPort: 30132, persistence.type: emptyDir, persistence.autoDeletePVCs: false}
    filled: [externalAddress, certificateRefs, etcd, storage, monitoring]
    secrets:
      - kineDataSourceURL
      - storage.kine.dataSourceURL
      - k0sConfig.spec.storage.kine
      - k0sConfig.spec.extensions.helm.charts.*.values
      - k0sConfig.spec.extensions.helm.repositories.*.password
      - patches
    versions:
      v1beta1:
        fields: {certificateRefs, controllerPlaneFlags, etcd, externalAddress, image, ingress, k0sConfig,
          kineDataSourceSecretName, kineDataSourceURL, kubeconfigRef, kubeconfigSecretMetadata, manifests, monitoring, mounts,
          persistence, replicas, resources, service, serviceAccount, topologySpreadConstraints, version}
      v1beta2:
        fields: {certificateRefs, controlPlaneFlags, externalAddress, image, ingress, k0sConfig, kubeconfigSecretMetadata,
          manifests, monitoring, mounts, patches, persistence, remoteHostCluster, replicas, resources, service, serviceAccount,
          storage, topologySpreadConstraints, version}
        moves:
          controlPlaneFlags: controllerPlaneFlags
          storage.etcd: etcd
          storage.kine.dataSourceURL: kineDataSourceURL
          storage.kine.dataSourceSecretName: kineDataSourceSecretName
          remoteHostCluster.kubeconfigRef: kubeconfigRef

  - kind: RemoteMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [api/infrastructure/v1beta2/remote_machine_template_types.go]
    rules: *stale
    filled: [provisionJob]
    secrets: [provisionJob.jobSpecTemplate]
    fields: {pool, provisionJob}

  - kind: RemoteMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [internal/controller/infrastructure/remote_machine_controller.go]
    rules:
      - {fields: [port, user, sshKeyRef, useSudo, customCleanUpCommands], action: update}
      - {fields: [commandsAsScript, workingDir, provisionJob], action: stale}
    defaults: {commandsAsScript: false, useSudo: false, port: 22, user: root, workingDir: /etc/k0smotron}
    filled: [providerID, address, sshKeyRef, provisionJob]
    secrets: [customCleanUpCommands, cleanUpCommands, provisionJob.jobSpecTemplate]
    versions:
      v1beta1:
        fields: {address, commandsAsScript, customCleanUpCommands, pool, port, providerID, provisionJob, sshKeyRef, user, useSudo,
          workingDir}
      v1beta2:
        fields: {address, cleanUpCommands, commandsAsScript, pool, port, providerID, provisionJob, sshKeyRef, user, useSudo,
          workingDir}
        moves: {cleanUpCommands: customCleanUpCommands}

  - kind: RemoteCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [internal/controller/infrastructure/cluster_controller.go]
    rules: [{fields: [controlPlaneEndpoint], action: stale}]
    filled: [controlPlaneEndpoint]
    fields: {controlPlaneEndpoint}
