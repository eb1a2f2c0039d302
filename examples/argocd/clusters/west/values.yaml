workers:
  pools:
    web:
      replicas: 3
