# What the recorded expressions see as .Values.
pool: gpu
replicas: 4
disk: 30000000
zones: [b, a, null]
labels: {tier: batch, empty: {}}
greeting: "{{ .Values.pool }}-{{ .Values.nothing }}x"
