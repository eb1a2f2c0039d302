apiVersion: v2
name: cluster
description: What all of our clusters have in common
version: 1.0.0
dependencies:
  - name: docker-workers
    alias: workers
    version: 1.0.0
    repository: file://../../chart
