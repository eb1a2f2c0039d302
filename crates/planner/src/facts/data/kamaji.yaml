source: clastix/cluster-api-control-plane-provider-kamaji v0.20.0
provider: kamaji
holdsFor: {since: v0.20, below: v0.21}
kinds:
  # It runs as pods. Its address and where its data is have no rule, as the workers may be lost with them.
  # Flags and extra containers are taken on trust, though a flag such as --etcd-prefix would lose the workers too.
  - kind: KamajiControlPlane
    group: controlplane.cluster.x-k8s.io
    role: hostedControlPlane
    checked: [controllers/kamajicontrolplane_controller_tcp.go, api/v1alpha2/kamajicontrolplane_types.go]
    rules:
      - {fields: [dataStoreUsername], change: [edited], action: blocked}
      - {fields: [dataStoreUsername], change: [removed], action: update}
      - {fields: [deployment.externalClusterReference], action: unknown}
      # The default type, LoadBalancer, counts as not set.
      - fields: [network.serviceAnnotations]
        when: {field: network.serviceType, isSet: false}
        action: unknown
        why: the workers are lost if the load balancer gets another address, so check that it keeps its own
      - fields: [network.ingress.extraAnnotations]
        change: [edited, removed]
        action: unknown
        why: the workers are lost if the Ingress stops passing TLS through to the API server, so check that it still does
      - {fields: [addons.coreDNS.dnsServiceIPs], action: stale}
      - fields: [version, replicas, registry, addons, admissionControllers, apiServer, controllerManager, scheduler, kine,
          deployment, kubelet.preferredAddressTypes, network.certSANs, network.serviceLabels, network.serviceAnnotations,
          network.additionalServicePorts, network.ingress.extraLabels, network.ingress.extraAnnotations]
        action: update
      - {fields: [kubelet, network.dnsServiceIPs], action: stale}
    defaults: {replicas: 2, registry: registry.k8s.io, network.serviceType: LoadBalancer, network.additionalServicePorts.*.protocol: TCP}
    filled: [controlPlaneEndpoint, kubelet, addons.konnectivity.agent, addons.konnectivity.server]
    emptyMaps: [addons.coreDNS, addons.kubeProxy, addons.konnectivity]
    secrets: [deployment.extraContainers.*.env, deployment.extraInitContainers.*.env]
    fields: {addons, admissionControllers, apiServer, controllerManager, controlPlaneEndpoint, dataStoreName, dataStoreOverrides,
      dataStoreSchema, dataStoreUsername, deployment, kine, kubelet, network, registry, replicas, scheduler, version}
