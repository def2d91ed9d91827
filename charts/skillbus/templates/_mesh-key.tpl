{{- define "skillbus.meshKeySecret" -}}
{{ .Values.meshKey.existingSecret | default (include "skillbus.nameOf" (list . "mesh-key")) }}
{{- end }}

{{/* (list $ env files): adds the mesh's key to a service's variables and files. */}}
{{- define "skillbus.addMeshKey" -}}
{{- $root := first . }}
{{- $_ := set (last .) "MESH_KEY" (list (include "skillbus.meshKeySecret" $root) "key") }}
{{- with $root.Values.meshKey.abandonedId }}{{ $_ := set (index $ 1) "SKILLBUS_ABANDONED_MESH_KEY_ID" . }}{{ end }}
{{- end }}

{{- define "skillbus.meshKeyPod" -}}
{{- $id := list . "mesh-key" }}
{{- $settings := pick .Values.defaults "nodeSelector" "tolerations" }}
{{- $_ := set $settings "serviceAccountName" (include "skillbus.nameOf" $id) }}
{{- $pod := include "skillbus.podSettings" (append $id $settings) | fromYaml -}}
metadata:
  labels:
    {{- include "skillbus.selector" $id | nindent 4 }}
spec:
  {{- set $pod "automountServiceAccountToken" true | toYaml | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: mesh-key
      {{- include "skillbus.image" (list . .Values.image) | nindent 6 }}
      command: [node, --input-type=module, --eval, {{ .Files.Get "files/create-mesh-key.js" | toJson }}]
      env:
        - { name: NAMESPACE, value: {{ include "skillbus.namespace" . | quote }} }
        - { name: SECRET, value: {{ include "skillbus.meshKeySecret" . | quote }} }
        - { name: NODE_EXTRA_CA_CERTS, value: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt }
      resources:
        {{- toYaml .Values.defaults.resources | nindent 8 }}
      securityContext:
        {{- toYaml .Values.securityContext | nindent 8 }}
{{- end }}
