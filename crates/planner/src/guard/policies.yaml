# The parts of the guard's objects that are the same for every kind. policy.rs and permit.rs put them together.

policy:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: &ofGuard {name, labels: {app.kubernetes.io/name: poolctl-guard}}
binding:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: *ofGuard
byName: {key: kubernetes.io/metadata.name, operator: In}

permitRole:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: &ofPermit {name, labels: {app.kubernetes.io/name: poolctl-permit}}
permitRule: {apiGroups: [poolctl], resources: [permits], verbs: [use]}
permitBinding:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: *ofPermit
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role}
  # As a User, since kustomize may move a ServiceAccount to another namespace.
  subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: "system:serviceaccount:poolctl-guard:permits"}]

# The end of every policy that a permit can satisfy. It needs the variables `isLoss`, `consequence`, `home`, `words`
# for the message, and `accepted`: the three wordings that a permit may have. An expression can afford only two checks.
permits:
  variables:
    - name: permits
      expression: >-
        authorizer.serviceAccount('poolctl-guard', 'permits').group('poolctl').resource('permits').namespace(variables.home)
    - {name: hasFirst, expression: "variables.permits.name(variables.accepted[0]).check('use').allowed()"}
    - {name: hasSecond, expression: "variables.permits.name(variables.accepted[1]).check('use').allowed()"}
    - {name: hasThird, expression: "variables.permits.name(variables.accepted[2]).check('use').allowed()"}
  # Flux's `force` and kubectl's --force delete an object whose update is Invalid, which is the default reason.
  validations:
    - expression: "!variables.isLoss || variables.hasFirst || variables.hasSecond || variables.hasThird"
      reason: Forbidden
      message: This would replace or delete machines. Permit it with poolctl guard permit.
      messageExpression: >-
        'this would ' + variables.consequence + '. To permit it: poolctl guard permit -n ' + variables.home
        + " --write '" + variables.words.replace("'", "'\\''") + "' | kubectl apply -f -"
    - expression: "!variables.isLoss || !variables.permits.name('nothing').check('use').allowed()"
      reason: Forbidden
      message: >-
        This would replace or delete machines, and no permit counts while every service account may do anything here.
        Take that grant away, or remove poolctl's guard.

# It follows the variables `events`, `privateEvents`, `publicFields`, `privateFields` and `rollsByItself`.
update:
  matchConditions:
    - name: spec-changes
      expression: has(object.spec) && has(oldObject.spec) && object.spec != oldObject.spec && !has(oldObject.metadata.deletionTimestamp)
    # What the topology's controller writes was permitted at the Cluster or its class.
    - name: not-by-the-topology
      expression: >-
        !('topology.cluster.x-k8s.io/owned' in oldObject.metadata.?labels.orValue({})
        && (request.?options.?fieldManager.orValue('') == 'capi-topology'
        || request.userInfo.username.matches('^system:serviceaccount:[^:]+:capi-manager$')))
    # These two try every object before they apply any, so a permit beside its change would never be applied.
    - name: not-a-deployers-trial
      expression: >-
        !(request.?dryRun.orValue(false) && request.userInfo.username.startsWith('system:serviceaccount:')
        && request.?options.?fieldManager.orValue('') in ['kustomize-controller', 'argocd-controller'])
  variables:
    - name: edits
      expression: |-
        [dyn(variables.publicFields), dyn(variables.privateFields)].map(fields, fields
          .filter(e, variables.rollsByItself && e[1] != e[2])
          .map(e, e.map(v, v == '' || v == [] || v == {} ? '(unset)' : '%s'.format([v])))
          .filter(e, e[1] != e[2]))
    - name: isUpToDate
      expression: |-
        dyn(oldObject).?status.?observedGeneration.orValue(0) == oldObject.metadata.generation
        && oldObject.status.?upToDateReplicas.or(oldObject.status.?updatedReplicas).orValue(0) == oldObject.status.?replicas.orValue(0)
    # No machine is older than its owner, and none waits in a pool that is up to date.
    - name: isLoss
      expression: |-
        variables.events.exists(e, e != 'spec resumed' || !variables.isUpToDate)
        || size(variables.edits[1]) > 0
        || variables.edits[0].exists(e, !e[0].matches('rollout(After|.after)$')
          || timestamp(e[2]) > timestamp(oldObject.metadata.creationTimestamp))
    - name: start
      expression: "'update ' + object.kind + ' ' + object.metadata.name + ': '"
    - name: public
      expression: "variables.events.map(e, string(e)) + variables.edits[0].map(e, '%s %s -> %s'.format([e[0], e[1], e[2]]))"
    - name: loose
      expression: "variables.start + (variables.public + variables.edits[1].map(e, string(e[0]))).join(', ')"
    - name: words
      expression: |-
        size(variables.edits[1]) > 0 || variables.events.exists(e, variables.privateEvents.exists(ending, e.endsWith(ending)))
        ? variables.loose + ' (generation ' + string(oldObject.metadata.generation) + ')' : variables.loose
    - name: accepted
      expression: |-
        [variables.loose, variables.words,
          variables.start + (variables.public + variables.edits[1].map(e, '%s %s -> %s'.format([e[0], e[1], e[2]]))).join(', ')]
    - {name: home, expression: request.namespace}
    - name: consequence
      expression: |-
        (variables.events.exists(e, e.endsWith(' removed') || e.endsWith(' to 0')) ? 'delete ' : 'replace ')
        + (object.kind in ['MachineDeployment', 'KubeadmControlPlane'] ? 'the machines of '
          : object.kind == 'Cluster' ? 'machines of ' : 'machines of the clusters that use ')
        + object.kind + ' ' + object.metadata.name

# An edit of a template rolls nothing, unless a class has adopted it.
classTemplate:
  matchConstraints:
    resourceRules:
      - apiGroups: [bootstrap.cluster.x-k8s.io, controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: ["*"]
        operations: [UPDATE]
  matchConditions:
    - name: of-a-class
      expression: oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'ClusterClass')

deletion:
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [clusters, machinedeployments, machinepools, machinesets]
        operations: [DELETE]
      - apiGroups: [controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: ["*"]
        operations: [DELETE]
  matchConditions:
    # Helm goes on after a refusal, and must not take the network from under a Cluster that stays.
    - name: holds-machines
      expression: |-
        oldObject.kind in ['Cluster', 'MachineDeployment', 'MachinePool'] || oldObject.kind.endsWith('ControlPlane')
        || (oldObject.kind == 'MachineSet' && oldObject.metadata.?ownerReferences.orValue([]).all(owner, owner.kind == 'Cluster')
          && !('cluster.x-k8s.io/deployment-name' in oldObject.metadata.?labels.orValue({})))
        || (oldObject.kind.endsWith('Cluster') && oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Cluster'))
    - name: not-going-already
      expression: "!has(oldObject.metadata.deletionTimestamp)"
    - name: not-moved-by-clusterctl
      expression: "!('clusterctl.cluster.x-k8s.io/delete-for-move' in oldObject.metadata.?annotations.orValue({}))"
  variables:
    - {name: home, expression: oldObject.metadata.namespace}
    - {name: labels, expression: "oldObject.metadata.?labels.orValue({})"}
    - {name: clusters, expression: "oldObject.metadata.?ownerReferences.orValue([]).filter(owner, owner.kind == 'Cluster')"}
    - name: cluster
      expression: |-
        string(size(variables.clusters) > 0 ? variables.clusters[0].name
          : dyn(oldObject).?spec.?clusterName.or(variables.labels[?'cluster.x-k8s.io/cluster-name']).orValue(''))
    # A permit may have gone with its release or its namespace before the cascade gets here.
    - name: isCascade
      expression: |-
        has(namespaceObject.metadata.deletionTimestamp)
        || (oldObject.kind != 'Cluster' && request.userInfo.username.matches('^system:serviceaccount:[^:]+:capi-manager$'))
        || (size(variables.clusters) > 0 && request.userInfo.username in
          ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
    - {name: isLoss, expression: "!variables.isCascade"}
    # A topology's pool has a random name, and is known by the name of its row in a plan.
    - name: entry
      expression: |-
        string(variables.labels[?'topology.cluster.x-k8s.io/deployment-name']
          .or(variables.labels[?'topology.cluster.x-k8s.io/pool-name']).orValue(''))
    - name: words
      expression: |-
        'delete %s %s'.format([oldObject.kind, variables.entry == '' ? string(oldObject.metadata.name) : variables.cluster + '-' + variables.entry])
    - name: accepted
      expression: |-
        [variables.words, oldObject.kind == 'Cluster' ? variables.words : 'delete Cluster ' + variables.cluster,
          'delete Namespace ' + string(variables.home)]
    - name: consequence
      expression: "'delete %s %s, and the machines with it'.format([oldObject.kind, oldObject.metadata.name])"

# It is evaluated for each Cluster in the Namespace, and so not at all for one that has none.
everyCluster: {selector: {}, parameterNotFoundAction: Allow}
namespace:
  # A server that lacks this API version must still delete namespaces.
  failurePolicy: Ignore
  paramKind: {kind: Cluster}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [DELETE]}]
  variables:
    - {name: home, expression: string(oldObject.metadata.name)}
    - {name: isLoss, expression: "!has(oldObject.metadata.deletionTimestamp) && !has(params.metadata.deletionTimestamp)"}
    - {name: words, expression: "'delete Namespace ' + variables.home"}
    - {name: accepted, expression: "[variables.words, 'delete Cluster ' + string(params.metadata.name), variables.words]"}
    - {name: consequence, expression: "'delete Cluster %s, and the machines with it'.format([params.metadata.name])"}

# The objects of a definition that goes are deleted without admission.
definition:
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [DELETE]
        resourceNames:
          - clusters.cluster.x-k8s.io
          - machines.cluster.x-k8s.io
          - machinesets.cluster.x-k8s.io
          - machinedeployments.cluster.x-k8s.io
          - machinepools.cluster.x-k8s.io
          - kubeadmcontrolplanes.controlplane.cluster.x-k8s.io
  validations:
    - expression: "false"
      reason: Forbidden
      message: >-
        This would delete every object of the kind, and the machines with them. To permit it, remove the guard:
        kubectl delete validatingadmissionpolicybindings,validatingadmissionpolicies -l app.kubernetes.io/name=poolctl-guard
