apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: clusters
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - git:
        repoURL: https://git.example.org/poolctl
        revision: HEAD
        directories:
          - path: examples/argocd/clusters/*
  template:
    metadata:
      name: "{{ .path.basename }}"
    spec:
      project: default
      source:
        repoURL: https://git.example.org/poolctl
        path: examples/argocd/umbrella
        helm:
          valueFiles: ["/{{ .path.path }}/values.yaml"]
      destination: {name: in-cluster, namespace: clusters}
      syncPolicy:
        automated: {prune: true}
