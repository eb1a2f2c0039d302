source: syself/cluster-api-provider-hetzner v1.1.8
provider: hetzner
holdsFor: {since: v1.1, below: v1.2}
kinds:
  - kind: HCloudMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [api/v1beta1/hcloudmachinetemplate_webhook.go]
    rules: &immutable [{fields: [""], action: blocked}]
    metadata: blocked
    defaults: &cloudDefaults {publicNetwork.enableIPv4: true, publicNetwork.enableIPv6: true}
    fields: &cloud {imageName, imageURL, imageURLCommand, placementGroupName, providerID, publicNetwork, sshKeys, type}

  - kind: HCloudMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [api/v1beta1/hcloudmachine_validation.go]
    rules: [{fields: [type, imageName, imageURL, imageURLCommand, sshKeys, placementGroupName], action: blocked}]
    defaults: *cloudDefaults
    filled: [providerID]
    fields: *cloud

  - kind: HetznerBareMetalMachineTemplate
    group: infrastructure.cluster.x-k8s.io
    role: machineTemplate
    checked: [api/v1beta1/hetznerbaremetalmachinetemplate_webhook.go]
    rules: *immutable
    metadata: blocked
    defaults: &metalDefaults {installImage.swraid: 0, installImage.swraidLevel: 1, sshSpec.portAfterInstallImage: 22}
    secrets: &metalSecrets [installImage.postInstallScript]
    fields: &metal {hostSelector, installImage, providerID, skipCheckDisk, sshSpec}

  - kind: HetznerBareMetalMachine
    group: infrastructure.cluster.x-k8s.io
    role: machine
    checked: [api/v1beta1/hetznerbaremetalmachine_validation.go]
    rules:
      - {fields: [installImage, sshSpec, hostSelector], action: blocked}
      - {fields: [providerID], change: [edited, removed], action: blocked}
    defaults: *metalDefaults
    filled: [providerID]
    secrets: *metalSecrets
    fields: *metal

  - kind: HetznerCluster
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [api/v1beta1/hetznercluster_webhook.go, pkg/services/hcloud/server/server.go,
      pkg/services/hcloud/loadbalancer/loadbalancer.go, pkg/services/hcloud/placementgroup/placementgroup.go,
      pkg/scope/machine.go]
    rules:
      - fields: [hcloudNetwork, controlPlaneLoadBalancer.enabled, controlPlaneLoadBalancer.port, controlPlaneLoadBalancer.region]
        action: blocked
      - {fields: [controlPlaneLoadBalancer.enableProxyProtocol], change: [removed], action: blocked}
      - {fields: [sshKeys.hcloud, hetznerSecretRef.key.sshKey], action: stale}
      - fields: [hetznerSecretRef]
        action: unknown
        why: a machine whose server is not found is replaced, so check that the new credentials reach the same project
      - {fields: [controlPlaneLoadBalancer, controlPlaneRegions, hcloudPlacementGroups], action: update}
    defaults: &clusterDefaults
      controlPlaneEndpoint.host: ""
      controlPlaneLoadBalancer.algorithm: round_robin
      controlPlaneLoadBalancer.enabled: true
      controlPlaneLoadBalancer.enableProxyProtocol: false
      controlPlaneLoadBalancer.healthCheck.protocol: tcp
      controlPlaneLoadBalancer.port: 6443
      controlPlaneLoadBalancer.type: lb11
      hcloudNetwork.cidrBlock: 10.0.0.0/16
      hcloudNetwork.networkZone: eu-central
      hcloudNetwork.subnetCidrBlock: 10.0.0.0/24
      hcloudPlacementGroups.*.type: spread
      hetznerSecretRef.name: hetzner
      hetznerSecretRef.key.hetznerRobotPassword: hetzner-robot-password
      hetznerSecretRef.key.hetznerRobotUser: hetzner-robot-user
      hetznerSecretRef.key.sshKey: hcloud-ssh-key-name
    filled: [controlPlaneEndpoint]
    fields: &cluster {controlPlaneEndpoint, controlPlaneLoadBalancer, controlPlaneRegions, hcloudNetwork, hcloudPlacementGroups,
      hetznerSecretRef, skipCreatingHetznerSecretInWorkloadCluster, sshKeys}

  - kind: HetznerClusterTemplate
    group: infrastructure.cluster.x-k8s.io
    role: cluster
    checked: [api/v1beta1/hetznerclustertemplate_webhook.go]
    rules: *immutable
    defaults: *clusterDefaults
    fields: *cluster

  # These say how a machine that failed its health check is treated.
  - {kind: HCloudRemediationTemplate, group: infrastructure.cluster.x-k8s.io, role: harmless}
  - {kind: HetznerBareMetalRemediationTemplate, group: infrastructure.cluster.x-k8s.io, role: harmless}
