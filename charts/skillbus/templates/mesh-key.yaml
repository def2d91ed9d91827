{{- /*
A Job makes the mesh's key. A template would make another whenever it is rendered without access
to the cluster, as by Argo CD. The Secret is not part of the release, so it outlasts an uninstall.
The routers and the registry wait for it.
*/}}
{{- if not .Values.meshKey.existingSecret }}
{{- $id := list . "mesh-key" }}
{{- $name := include "skillbus.nameOf" $id }}
{{- $pod := include "skillbus.meshKeyPod" . }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job's pod cannot be changed, so another pod needs another name. */}}
  name: {{ include "skillbus.nameOf" (list . (print "mesh-key-" (sha256sum $pod | trunc 8))) }}
  namespace: {{ include "skillbus.namespace" . | quote }}
  labels:
    {{- include "skillbus.labels" $id | nindent 4 }}
spec:
  backoffLimit: 20
  template:
    {{- $pod | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
rules:
  {{- /* It can read, change and delete none. */}}
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ include "skillbus.namespace" . | quote }} }
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "skillbus.metadata" $id | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "skillbus.selector" $id | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* The API server's address and port differ from one cluster to the next. */}}
  egress: [{}]
{{- end }}
{{- end }}
