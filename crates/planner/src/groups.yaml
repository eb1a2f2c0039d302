# The API groups whose objects make no machines, and nothing that does. `GROUP/KIND` is one kind, and `*` any text.

# Kubernetes' own, beside its core group.
- admissionregistration.k8s.io
- apiextensions.k8s.io
- apiregistration.k8s.io
- apps
- autoscaling
- batch
- certificates.k8s.io
- coordination.k8s.io
- discovery.k8s.io
- events.k8s.io
- extensions
- flowcontrol.apiserver.k8s.io
- networking.k8s.io
- node.k8s.io
- policy
- rbac.authorization.k8s.io
- resource.k8s.io
- scheduling.k8s.io
- storage.k8s.io

# Projects of Kubernetes' special interest groups.
- autoscaling.k8s.io
- externaldns.k8s.io
- gateway.networking.k8s.io
- gateway.networking.x-k8s.io
- kueue.x-k8s.io
- kustomize.config.k8s.io
- nfd.k8s-sigs.io
- policy.networking.k8s.io
- secrets-store.csi.x-k8s.io
- snapshot.storage.k8s.io

# Flux and Argo CD, less what deploys. A change to a source counts for the releases that use it.
- image.toolkit.fluxcd.io
- notification.toolkit.fluxcd.io
- source.toolkit.fluxcd.io
- argoproj.io/AnalysisTemplate
- argoproj.io/AppProject
- argoproj.io/ClusterAnalysisTemplate
- argoproj.io/Rollout
- argocd-image-updater.argoproj.io
- flagger.app

# Certificates and secrets.
- cert-manager.io
- "*.cert-manager.io"
- bitnami.com
- external-secrets.io
- "*.external-secrets.io"
- onepassword.com
- secrets.hashicorp.com

# Networks and ingress.
- cilium.io
- configuration.konghq.com
- crd.projectcalico.org
- elbv2.k8s.aws
- "*.envoyproxy.io"
- "*.istio.io"
- k8s.cni.cncf.io
- k8s.nginx.org
- kubeovn.io
- "*.linkerd.io"
- metallb.io
- operator.tigera.io
- projectcalico.org
- projectcontour.io
- tailscale.com
- traefik.containo.us
- traefik.io

# Monitoring and logs.
- grafana.integreatly.org
- integreatly.org
- logging.banzaicloud.io
- monitoring.coreos.com
- monitoring.grafana.com
- opentelemetry.io
- operator.victoriametrics.com

# Storage, backups and databases.
- acid.zalan.do
- ceph.rook.io
- etcd.aenix.io
- k8s.mariadb.com
- longhorn.io
- minio.min.io
- objectbucket.io
- objectstorage.k8s.io
- postgresql.cnpg.io
- rabbitmq.com
- kafka.strimzi.io
- velero.io
- volsync.backube

# Scaling of pods, policies that only validate, and devices.
- keda.sh
- "*.gatekeeper.sh"
- nvidia.com

# Add-ons that go into a workload cluster.
- addons.stackhpc.com/HelmRelease
- addons.stackhpc.com/Manifests

# Cozystack's dashboard and monitors.
- cozystack.io/WorkloadMonitor
- dashboard.cozystack.io
- instancetype.kubevirt.io

# What k0rdent's and Giant Swarm's releases refer to, and k0rdent's add-ons for workload clusters.
- application.giantswarm.io/Catalog
- k0rdent.mirantis.com/AccessManagement
- k0rdent.mirantis.com/ClusterTemplate
- k0rdent.mirantis.com/ClusterTemplateChain
- k0rdent.mirantis.com/Credential
- k0rdent.mirantis.com/MultiClusterService
- k0rdent.mirantis.com/ServiceTemplate
- k0rdent.mirantis.com/ServiceTemplateChain
