# The planner itself judges `replicas`, holds, the references to templates, and what a topology or a class does to its pools.
source: kubernetes-sigs/cluster-api v1.10.10 and v1.14.0
provider: cluster-api
holdsFor: {since: v1.10, below: v1.15}
kinds:
  - kind: MachineDeployment
    group: cluster.x-k8s.io
    role: core
    checked:
      - internal/webhooks/machinedeployment.go
      - internal/controllers/machinedeployment/mdutil/util.go
      - core/webhooks/admission/machinedeployment.go
      - core/reconcilers/machinedeployment/mdutil/util.go
    rules:
      - {fields: [clusterName], action: blocked}
      - {fields: [template.spec.version, template.spec.failureDomain, template.spec.bootstrap.dataSecretName], action: roll}
      - {fields: [rolloutAfter], action: update, change: [removed]}
      - {fields: [rolloutAfter], action: roll, why: machines older than rolloutAfter are replaced once that time has passed}
      - {fields: [selector.matchLabels], action: update, change: [removed]}
      - {fields: [selector], action: roll, why: a new selector makes a new set of machines and leaves the old set without an owner}
      - fields:
          - paused
          - strategy
          - minReadySeconds
          - machineNamingStrategy
          - progressDeadlineSeconds
          - revisionHistoryLimit
          - template.metadata
          - template.spec.readinessGates
          - template.spec.taints
          - template.spec.nodeDrainTimeout
          - template.spec.nodeDeletionTimeout
          - template.spec.nodeVolumeDetachTimeout
        action: update
      - {fields: [template.spec.clusterName], action: blocked, why: it must equal spec.clusterName}
    defaults:
      paused: false
      minReadySeconds: 0
      progressDeadlineSeconds: 600
      revisionHistoryLimit: 1
      strategy.type: RollingUpdate
      strategy.rollingUpdate.maxSurge: 1
      strategy.rollingUpdate.maxUnavailable: 0
      template.spec.nodeDeletionTimeout: 10s
      template.spec.failureDomain: ""
    versions:
      v1beta1:
        fields:
          clusterName:
          replicas:
          paused:
          rolloutAfter:
          minReadySeconds:
          progressDeadlineSeconds:
          revisionHistoryLimit:
          machineNamingStrategy: &naming {template}
          selector: &selector {matchLabels, matchExpressions: {key, operator, values}}
          strategy: &strategy1 {type, rollingUpdate: {maxSurge, maxUnavailable, deletePolicy}, remediation: {maxInFlight}}
          template: &template1
            metadata: &metadata {labels, annotations}
            spec: &machine1
              clusterName:
              version:
              failureDomain:
              providerID:
              infrastructureRef: &ref1 {apiVersion, kind, name, namespace, uid, resourceVersion, fieldPath}
              bootstrap: {configRef: *ref1, dataSecretName}
              readinessGates: &gates {conditionType, polarity}
              taints: &taints {key, value, effect, propagation}
              nodeDrainTimeout:
              nodeDeletionTimeout:
              nodeVolumeDetachTimeout:
      v1beta2:
        fields:
          clusterName:
          replicas:
          paused:
          machineNaming: *naming
          selector: *selector
          rollout: &rollout {after, strategy: &strategy2 {type, rollingUpdate: {maxSurge, maxUnavailable}}}
          remediation: {maxInFlight}
          deletion: {order}
          template: &template2
            metadata: *metadata
            spec: &machine2
              clusterName:
              version:
              failureDomain:
              providerID:
              minReadySeconds:
              infrastructureRef: &ref2 {apiGroup, kind, name}
              bootstrap: {configRef: *ref2, dataSecretName}
              readinessGates: *gates
              taints: *taints
              deletion: &deletion {nodeDrainTimeoutSeconds, nodeDeletionTimeoutSeconds, nodeVolumeDetachTimeoutSeconds}
        drops: [progressDeadlineSeconds, revisionHistoryLimit]
        moves:
          rollout.after: rolloutAfter
          rollout.strategy: strategy
          remediation: strategy.remediation
          deletion.order: strategy.rollingUpdate.deletePolicy
          machineNaming: machineNamingStrategy
          template.spec.minReadySeconds: minReadySeconds
          template.spec.deletion.nodeDrainTimeoutSeconds: template.spec.nodeDrainTimeout
          template.spec.deletion.nodeDeletionTimeoutSeconds: template.spec.nodeDeletionTimeout
          template.spec.deletion.nodeVolumeDetachTimeoutSeconds: template.spec.nodeVolumeDetachTimeout

  - kind: MachineSet
    group: cluster.x-k8s.io
    role: core
    checked: [internal/webhooks/machineset.go, internal/controllers/machineset/machineset_controller.go]
    rules:
      - {fields: [clusterName, template.spec.clusterName], action: blocked}
      - {fields: [template.spec.version, template.spec.failureDomain, template.spec.bootstrap.dataSecretName], action: stale}
      - {fields: [selector], action: unknown, why: machines that the new selector misses are made again and the old ones left behind}
      - fields:
          - deletePolicy
          - minReadySeconds
          - machineNamingStrategy
          - template.metadata
          - template.spec.readinessGates
          - template.spec.taints
          - template.spec.nodeDrainTimeout
          - template.spec.nodeDeletionTimeout
          - template.spec.nodeVolumeDetachTimeout
        action: update
    defaults: {deletePolicy: Random, minReadySeconds: 0, template.spec.nodeDeletionTimeout: 10s}
    versions:
      v1beta1:
        fields: {clusterName, replicas, deletePolicy, minReadySeconds, machineNamingStrategy: *naming, selector: *selector,
          template: *template1}
      v1beta2:
        fields: {clusterName, replicas, deletion: {order}, machineNaming: *naming, selector: *selector, template: *template2}
        moves:
          deletion.order: deletePolicy
          machineNaming: machineNamingStrategy
          template.spec.minReadySeconds: minReadySeconds
          template.spec.deletion.nodeDrainTimeoutSeconds: template.spec.nodeDrainTimeout
          template.spec.deletion.nodeDeletionTimeoutSeconds: template.spec.nodeDeletionTimeout
          template.spec.deletion.nodeVolumeDetachTimeoutSeconds: template.spec.nodeVolumeDetachTimeout

  - kind: Machine
    group: cluster.x-k8s.io
    role: core
    checked: [internal/webhooks/machine.go, core/webhooks/admission/machine.go]
    rules:
      - {fields: [clusterName], action: blocked}
      - {fields: [version, failureDomain, bootstrap.dataSecretName], action: stale}
      - fields: [minReadySeconds, readinessGates, taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout]
        action: update
    defaults: {minReadySeconds: 0, nodeDeletionTimeout: 10s}
    filled: [providerID, failureDomain, bootstrap.dataSecretName]
    versions:
      v1beta1: {fields: *machine1}
      v1beta2:
        fields: *machine2
        moves:
          deletion.nodeDrainTimeoutSeconds: nodeDrainTimeout
          deletion.nodeDeletionTimeoutSeconds: nodeDeletionTimeout
          deletion.nodeVolumeDetachTimeoutSeconds: nodeVolumeDetachTimeout

  # What a new version, bootstrap or failure domain does is a fact of the pool's infrastructure kind.
  - kind: MachinePool
    group: cluster.x-k8s.io
    role: core
    checked: [exp/internal/webhooks/machinepool.go, core/webhooks/admission/machinepool.go]
    rules:
      - {fields: [clusterName, template.spec.clusterName], action: blocked}
      - fields:
          - minReadySeconds
          - template.metadata
          - template.spec.readinessGates
          - template.spec.taints
          - template.spec.nodeDrainTimeout
          - template.spec.nodeDeletionTimeout
          - template.spec.nodeVolumeDetachTimeout
        action: update
    defaults: {minReadySeconds: 0, template.spec.nodeDeletionTimeout: 10s}
    filled: [providerIDList, template.spec.bootstrap.dataSecretName]
    versions:
      v1beta1:
        fields: {clusterName, replicas, failureDomains, providerIDList, minReadySeconds, template: *template1}
      v1beta2:
        fields: {clusterName, replicas, failureDomains, providerIDList, template: *template2}
        moves:
          template.spec.minReadySeconds: minReadySeconds
          template.spec.deletion.nodeDrainTimeoutSeconds: template.spec.nodeDrainTimeout
          template.spec.deletion.nodeDeletionTimeoutSeconds: template.spec.nodeDeletionTimeout
          template.spec.deletion.nodeVolumeDetachTimeoutSeconds: template.spec.nodeVolumeDetachTimeout

  # The planner itself judges which machines a health check would replace.
  - kind: MachineHealthCheck
    group: cluster.x-k8s.io
    role: core
    checked: [internal/webhooks/machinehealthcheck.go, core/webhooks/admission/machinehealthcheck.go]
    rules:
      - {fields: [clusterName], action: blocked}
      - {fields: [""], action: update}
    defaults: {maxUnhealthy: 100%, nodeStartupTimeout: 10m}
    versions:
      v1beta1:
        fields:
          clusterName:
          selector: *selector
          maxUnhealthy:
          unhealthyRange:
          nodeStartupTimeout:
          unhealthyConditions: &conditions1 {type, status, timeout}
          unhealthyMachineConditions: *conditions1
          remediationTemplate: *ref1
      v1beta2:
        fields:
          clusterName:
          selector: *selector
          checks: &checks
            nodeStartupTimeoutSeconds:
            unhealthyNodeConditions: &conditions2 {type, status, timeoutSeconds}
            unhealthyMachineConditions: *conditions2
          remediation: &remediation
            templateRef: &templateRef {apiVersion, kind, name}
            triggerIf: &triggerIf {unhealthyLessThanOrEqualTo, unhealthyInRange}
        moves:
          checks.nodeStartupTimeoutSeconds: nodeStartupTimeout
          checks.*.*.timeoutSeconds: checks.*.*.timeout
          checks.unhealthyNodeConditions: unhealthyConditions
          checks.unhealthyMachineConditions: unhealthyMachineConditions
          remediation.templateRef: remediationTemplate
          remediation.triggerIf.unhealthyLessThanOrEqualTo: maxUnhealthy
          remediation.triggerIf.unhealthyInRange: unhealthyRange

  - kind: Cluster
    group: cluster.x-k8s.io
    role: core
    checked: [internal/webhooks/cluster.go, internal/controllers/cluster/cluster_controller_phases.go]
    rules:
      - {fields: [paused, availabilityGates], action: update}
      - fields: [clusterNetwork, controlPlaneEndpoint]
        action: stale
        why: running machines keep the network settings that they started with
    defaults: {paused: false, controlPlaneEndpoint.host: "", controlPlaneEndpoint.port: 0}
    filled: [controlPlaneEndpoint]
    versions:
      v1beta1:
        fields:
          paused:
          availabilityGates: *gates
          clusterNetwork: &network {apiServerPort, serviceDomain, pods: {cidrBlocks}, services: {cidrBlocks}}
          controlPlaneEndpoint: {host, port}
          controlPlaneRef: *ref1
          infrastructureRef: *ref1
          topology:
            class:
            classNamespace:
            version:
            rolloutAfter:
            variables: &variables1 {name, value, definitionFrom}
            controlPlane: {replicas, metadata: *metadata, rollout: {after}, variables: {overrides: *variables1},
              readinessGates: *gates, taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout,
              machineHealthCheck: &topologyCheck1 {enable, maxUnhealthy, unhealthyRange, nodeStartupTimeout,
                unhealthyConditions: *conditions1, unhealthyMachineConditions: *conditions1, remediationTemplate: *ref1}}
            workers:
              machineDeployments: {name, class, replicas, failureDomain, metadata: *metadata, rollout: {after},
                variables: {overrides: *variables1}, strategy: *strategy1, minReadySeconds, readinessGates: *gates, taints: *taints,
                nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout, machineHealthCheck: *topologyCheck1}
              machinePools: {name, class, replicas, failureDomains, metadata: *metadata, variables: {overrides: *variables1},
                minReadySeconds, taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout}
      v1beta2:
        fields:
          paused:
          availabilityGates: *gates
          clusterNetwork: *network
          controlPlaneEndpoint: {host, port}
          controlPlaneRef: *ref2
          infrastructureRef: *ref2
          topology:
            classRef: {name, namespace}
            version:
            variables: &variables2 {name, value}
            controlPlane: {replicas, metadata: *metadata, rollout: {after}, variables: {overrides: *variables2},
              readinessGates: *gates, taints: *taints, deletion: *deletion,
              healthCheck: {enabled, checks: *checks, remediation: *remediation}}
            workers:
              machineDeployments: {name, class, replicas, failureDomain, metadata: *metadata, rollout: *rollout,
                variables: {overrides: *variables2}, minReadySeconds, readinessGates: *gates, taints: *taints,
                deletion: &workerDeletion {order, nodeDrainTimeoutSeconds, nodeDeletionTimeoutSeconds, nodeVolumeDetachTimeoutSeconds},
                healthCheck: {enabled, checks: *checks,
                  remediation: &workerRemediation {maxInFlight, templateRef: *templateRef, triggerIf: *triggerIf}}}
              machinePools: {name, class, replicas, failureDomains, metadata: *metadata, variables: {overrides: *variables2},
                minReadySeconds, taints: *taints, deletion: *deletion}
        moves:
          topology.classRef.name: topology.class
          topology.classRef.namespace: topology.classNamespace
          topology.controlPlane.deletion.nodeDrainTimeoutSeconds: topology.controlPlane.nodeDrainTimeout
          topology.controlPlane.deletion.nodeDeletionTimeoutSeconds: topology.controlPlane.nodeDeletionTimeout
          topology.controlPlane.deletion.nodeVolumeDetachTimeoutSeconds: topology.controlPlane.nodeVolumeDetachTimeout
          topology.controlPlane.healthCheck.enabled: topology.controlPlane.machineHealthCheck.enable
          topology.controlPlane.healthCheck.checks.nodeStartupTimeoutSeconds:
            topology.controlPlane.machineHealthCheck.nodeStartupTimeout
          topology.controlPlane.healthCheck.checks.*.*.timeoutSeconds: topology.controlPlane.healthCheck.checks.*.*.timeout
          topology.controlPlane.healthCheck.checks.unhealthyNodeConditions:
            topology.controlPlane.machineHealthCheck.unhealthyConditions
          topology.controlPlane.healthCheck.checks.unhealthyMachineConditions:
            topology.controlPlane.machineHealthCheck.unhealthyMachineConditions
          topology.controlPlane.healthCheck.remediation.templateRef: topology.controlPlane.machineHealthCheck.remediationTemplate
          topology.controlPlane.healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo:
            topology.controlPlane.machineHealthCheck.maxUnhealthy
          topology.controlPlane.healthCheck.remediation.triggerIf.unhealthyInRange:
            topology.controlPlane.machineHealthCheck.unhealthyRange
          topology.workers.*.*.deletion.nodeDrainTimeoutSeconds: topology.workers.*.*.nodeDrainTimeout
          topology.workers.*.*.deletion.nodeDeletionTimeoutSeconds: topology.workers.*.*.nodeDeletionTimeout
          topology.workers.*.*.deletion.nodeVolumeDetachTimeoutSeconds: topology.workers.*.*.nodeVolumeDetachTimeout
          topology.workers.*.*.rollout.strategy: topology.workers.*.*.strategy
          topology.workers.*.*.deletion.order: topology.workers.*.*.strategy.rollingUpdate.deletePolicy
          topology.workers.*.*.healthCheck.remediation.maxInFlight: topology.workers.*.*.strategy.remediation.maxInFlight
          topology.workers.*.*.healthCheck.enabled: topology.workers.*.*.machineHealthCheck.enable
          topology.workers.*.*.healthCheck.checks.nodeStartupTimeoutSeconds: topology.workers.*.*.machineHealthCheck.nodeStartupTimeout
          topology.workers.*.*.healthCheck.checks.*.*.timeoutSeconds: topology.workers.*.*.healthCheck.checks.*.*.timeout
          topology.workers.*.*.healthCheck.checks.unhealthyNodeConditions: topology.workers.*.*.machineHealthCheck.unhealthyConditions
          topology.workers.*.*.healthCheck.checks.unhealthyMachineConditions:
            topology.workers.*.*.machineHealthCheck.unhealthyMachineConditions
          topology.workers.*.*.healthCheck.remediation.templateRef: topology.workers.*.*.machineHealthCheck.remediationTemplate
          topology.workers.*.*.healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo:
            topology.workers.*.*.machineHealthCheck.maxUnhealthy
          topology.workers.*.*.healthCheck.remediation.triggerIf.unhealthyInRange:
            topology.workers.*.*.machineHealthCheck.unhealthyRange

  - kind: ClusterClass
    group: cluster.x-k8s.io
    role: core
    checked: [internal/webhooks/clusterclass.go, exp/topology/desiredstate/desired_state.go]
    rules:
      - {fields: [availabilityGates, patches.*.description], action: update}
    defaults: {variables.*.schema.openAPIV3Schema.x-kubernetes-validations.*.reason: FieldValueInvalid}
    versions:
      v1beta1:
        fields:
          availabilityGates: *gates
          kubernetesVersions:
          upgrade: &upgrade {external: {generateUpgradePlanExtension}}
          infrastructure: {ref: *ref1}
          infrastructureNamingStrategy: *naming
          variables:
            name:
            required:
            metadata: *metadata
            schema: &schema
              openAPIV3Schema: {type, format, description, example, default, enum, pattern, required, properties, items,
                additionalProperties, uniqueItems, minimum, maximum, exclusiveMinimum, exclusiveMaximum, minLength, maxLength,
                minItems, maxItems, minProperties, maxProperties, allOf, anyOf, oneOf, not, x-metadata: *metadata,
                x-kubernetes-int-or-string, x-kubernetes-preserve-unknown-fields,
                x-kubernetes-validations: {rule, message, messageExpression, reason, fieldPath}}
          patches:
            name:
            description:
            enabledIf:
            external: {generateExtension, validateExtension, discoverVariablesExtension, settings}
            definitions: &definitions
              jsonPatches: {op, path, value, valueFrom: {variable, template}}
              selector: {apiVersion, kind,
                matchResources: {controlPlane, infrastructureCluster, machineDeploymentClass: {names}, machinePoolClass: {names}}}
          controlPlane: {ref: *ref1, machineInfrastructure: {ref: *ref1}, metadata: *metadata, namingStrategy: *naming,
            readinessGates: *gates, taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout,
            machineHealthCheck: &classCheck1 {maxUnhealthy, unhealthyRange, nodeStartupTimeout,
              unhealthyConditions: *conditions1, unhealthyMachineConditions: *conditions1, remediationTemplate: *ref1}}
          workers:
            machineDeployments: {class, failureDomain, namingStrategy: *naming, strategy: *strategy1, minReadySeconds,
              template: &classTemplate {metadata: *metadata, bootstrap: {ref: *ref1}, infrastructure: {ref: *ref1}},
              readinessGates: *gates, taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout,
              machineHealthCheck: *classCheck1}
            machinePools: {class, failureDomains, namingStrategy: *naming, minReadySeconds, template: *classTemplate,
              taints: *taints, nodeDrainTimeout, nodeDeletionTimeout, nodeVolumeDetachTimeout}
      v1beta2:
        fields:
          availabilityGates: *gates
          kubernetesVersions:
          upgrade: *upgrade
          infrastructure: {templateRef: *templateRef, naming: *naming}
          variables: {name, required, deprecatedV1Beta1Metadata: *metadata, schema: *schema}
          patches:
            name:
            description:
            enabledIf:
            external: {generatePatchesExtension, validateTopologyExtension, discoverVariablesExtension, settings}
            definitions: *definitions
          controlPlane: {templateRef: *templateRef, machineInfrastructure: &classRef {templateRef: *templateRef}, metadata: *metadata,
            naming: *naming, readinessGates: *gates, taints: *taints, deletion: *deletion,
            healthCheck: {checks: *checks, remediation: *remediation}}
          workers:
            machineDeployments: {class, failureDomain, naming: *naming, rollout: {strategy: *strategy2}, minReadySeconds,
              metadata: *metadata, bootstrap: *classRef, infrastructure: *classRef, readinessGates: *gates, taints: *taints,
              deletion: *workerDeletion, healthCheck: {checks: *checks, remediation: *workerRemediation}}
            machinePools: {class, failureDomains, naming: *naming, minReadySeconds, metadata: *metadata, bootstrap: *classRef,
              infrastructure: *classRef, taints: *taints, deletion: *deletion}
        moves:
          infrastructure.templateRef: infrastructure.ref
          infrastructure.naming: infrastructureNamingStrategy
          variables.*.deprecatedV1Beta1Metadata: variables.*.metadata
          patches.*.external.generatePatchesExtension: patches.*.external.generateExtension
          patches.*.external.validateTopologyExtension: patches.*.external.validateExtension
          controlPlane.templateRef: controlPlane.ref
          controlPlane.machineInfrastructure.templateRef: controlPlane.machineInfrastructure.ref
          controlPlane.naming: controlPlane.namingStrategy
          workers.*.*.naming: workers.*.*.namingStrategy
          workers.*.*.metadata: workers.*.*.template.metadata
          workers.*.*.bootstrap.templateRef: workers.*.*.template.bootstrap.ref
          workers.*.*.infrastructure.templateRef: workers.*.*.template.infrastructure.ref
          controlPlane.deletion.nodeDrainTimeoutSeconds: controlPlane.nodeDrainTimeout
          controlPlane.deletion.nodeDeletionTimeoutSeconds: controlPlane.nodeDeletionTimeout
          controlPlane.deletion.nodeVolumeDetachTimeoutSeconds: controlPlane.nodeVolumeDetachTimeout
          controlPlane.healthCheck.checks.nodeStartupTimeoutSeconds: controlPlane.machineHealthCheck.nodeStartupTimeout
          controlPlane.healthCheck.checks.*.*.timeoutSeconds: controlPlane.healthCheck.checks.*.*.timeout
          controlPlane.healthCheck.checks.unhealthyNodeConditions: controlPlane.machineHealthCheck.unhealthyConditions
          controlPlane.healthCheck.checks.unhealthyMachineConditions: controlPlane.machineHealthCheck.unhealthyMachineConditions
          controlPlane.healthCheck.remediation.templateRef: controlPlane.machineHealthCheck.remediationTemplate
          controlPlane.healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo: controlPlane.machineHealthCheck.maxUnhealthy
          controlPlane.healthCheck.remediation.triggerIf.unhealthyInRange: controlPlane.machineHealthCheck.unhealthyRange
          workers.*.*.deletion.nodeDrainTimeoutSeconds: workers.*.*.nodeDrainTimeout
          workers.*.*.deletion.nodeDeletionTimeoutSeconds: workers.*.*.nodeDeletionTimeout
          workers.*.*.deletion.nodeVolumeDetachTimeoutSeconds: workers.*.*.nodeVolumeDetachTimeout
          workers.*.*.rollout.strategy: workers.*.*.strategy
          workers.*.*.deletion.order: workers.*.*.strategy.rollingUpdate.deletePolicy
          workers.*.*.healthCheck.remediation.maxInFlight: workers.*.*.strategy.remediation.maxInFlight
          workers.*.*.healthCheck.checks.nodeStartupTimeoutSeconds: workers.*.*.machineHealthCheck.nodeStartupTimeout
          workers.*.*.healthCheck.checks.*.*.timeoutSeconds: workers.*.*.healthCheck.checks.*.*.timeout
          workers.*.*.healthCheck.checks.unhealthyNodeConditions: workers.*.*.machineHealthCheck.unhealthyConditions
          workers.*.*.healthCheck.checks.unhealthyMachineConditions: workers.*.*.machineHealthCheck.unhealthyMachineConditions
          workers.*.*.healthCheck.remediation.templateRef: workers.*.*.machineHealthCheck.remediationTemplate
          workers.*.*.healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo: workers.*.*.machineHealthCheck.maxUnhealthy
          workers.*.*.healthCheck.remediation.triggerIf.unhealthyInRange: workers.*.*.machineHealthCheck.unhealthyRange

  # These install software in a cluster, or say how a node is drained. None of them makes or removes a machine.
  - {kind: MachineDrainRule, group: cluster.x-k8s.io, role: harmless}
  - {kind: ClusterResourceSet, group: addons.cluster.x-k8s.io, role: harmless}
  - {kind: ClusterResourceSetBinding, group: addons.cluster.x-k8s.io, role: harmless}
  - {kind: HelmChartProxy, group: addons.cluster.x-k8s.io, role: harmless, secrets: [valuesTemplate]}
  - {kind: HelmReleaseProxy, group: addons.cluster.x-k8s.io, role: harmless, secrets: [values]}
