apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-own}
data: {answer: "yes"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-hook
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
data: {revision: "{{ .Release.Revision }}"}
{{ .Values.manifest }}
