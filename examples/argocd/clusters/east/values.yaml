workers:
  pools:
    web:
      replicas: 4
      image: kindest/node:v1.33.4
