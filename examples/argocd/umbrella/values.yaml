workers:
  kubernetesVersion: v1.33.4
