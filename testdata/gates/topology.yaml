# A Cluster with a topology, and its class.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: lab, namespace: team}
spec:
  topology:
    class: basic
    version: v1.32.6
    controlPlane: {replicas: 1}
    variables:
      - {name: workerImage, value: node-1}
      - {name: audit, value: false}
      - {name: banner, value: hello}
      - {name: unused, value: a}
      - {name: registryPassword, value: swordfish}
    workers:
      machineDeployments:
        - {name: front, class: plain, replicas: 3}
        - {name: back, class: plain, replicas: 2, variables: {overrides: [{name: workerImage, value: node-9}]}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: basic, namespace: team}
spec:
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: plane}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: boxes}
  workers:
    machineDeployments:
      - class: plain
        template:
          bootstrap:
            ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: join}
          infrastructure:
            ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: boxes}
  variables:
    - {name: socket, required: false, schema: {openAPIV3Schema: {type: string, default: /run/a.sock}}}
    - {name: workerImage, required: false, schema: {openAPIV3Schema: {type: string}}}
    - {name: audit, required: false, schema: {openAPIV3Schema: {type: boolean}}}
    - {name: banner, required: false, schema: {openAPIV3Schema: {type: string}}}
    - {name: unused, required: false, schema: {openAPIV3Schema: {type: string}}}
    - {name: registryPassword, required: false, schema: {openAPIV3Schema: {type: string}}}
  patches:
    - name: workers
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: DockerMachineTemplate
            matchResources: {machineDeploymentClass: {names: [pl*]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/customImage, valueFrom: {variable: workerImage}}
            - {op: add, path: /spec/template/spec/extraMounts/-, valueFrom: {template: "hostPath: {{ .socket }}"}}
    - name: audit
      enabledIf: "{{ if .audit }}true{{ end }}"
      definitions:
        - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-log-path, value: /log}
    - name: banner
      definitions:
        - selector:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
            kind: KubeadmConfigTemplate
            matchResources: {machineDeploymentClass: {names: [plain]}}
          jsonPatches:
            - {op: add, path: /spec/template/spec/ntp, valueFrom: {template: "servers: [{{ upper .banner }}{{ .registryPassword | len }}]"}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: plane, namespace: team}
spec: {template: {spec: {kubeadmConfigSpec: {}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: DockerMachineTemplate
metadata: {name: boxes, namespace: team}
spec: {template: {spec: {}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: join, namespace: team}
spec: {template: {spec: {format: cloud-config}}}
