{{- $files := dict "ADMIN_KEY" (list (include "skillbus.credentialsSecret" .) "admin-key") }}
{{- $env := dict
  "SKILLBUS_AUDIT_STREAM_BYTES" (mul .Values.audit.streamGiB 1073741824)
  "SKILLBUS_ATTACHMENTS_BYTES" (mul .Values.attachments.storeMiB 1048576)
  "SKILLBUS_AUDIT_PARTITIONS" .Values.partitions.audit
  "SKILLBUS_SESSION_MS" (mul .Values.signIn.sessionMinutes 60000)
  "SKILLBUS_REQUIRE_REVIEW" (toString .Values.requireReview) }}
{{- include "skillbus.addMeshKey" (list . $env $files) }}
{{- range $store, $mebibytes := .Values.storeLimits }}
{{- $_ := set $env (printf "SKILLBUS_%s_BYTES" (trimSuffix "MiB" $store | upper)) (mul $mebibytes 1048576) }}
{{- end }}

{{- with include "skillbus.publicUrl" . }}{{ $_ := set $env "SKILLBUS_PUBLIC_URL" . }}{{ end }}
{{- with .Values.signIn.mcp }}
{{- $_ := set $env "SKILLBUS_MCP_SIGN_IN_MS" (mul .days 86400000) }}
{{- $_ := set $env "SKILLBUS_MCP_TOKEN_MS" (mul .tokenMinutes 60000) }}
{{- with .allowedHosts }}{{ $_ := set $env "SKILLBUS_ALLOWED_HOSTS" (join "," .) }}{{ end }}
{{- end }}
{{- with .Values.signIn.oidc }}
{{- if .enabled }}
{{- if not .groups }}{{ fail "signIn.oidc needs groups, or nobody would have a role." }}{{ end }}
{{- if not $env.SKILLBUS_PUBLIC_URL }}{{ fail "signIn.oidc needs a publicUrl." }}{{ end }}
{{- $_ := set $env "SKILLBUS_OIDC_ISSUER" (required "signIn.oidc needs an issuer." .issuer) }}
{{- $_ := set $env "SKILLBUS_OIDC_CLIENT_ID" (required "signIn.oidc needs a clientId." .clientId) }}
{{- $_ := set $env "SKILLBUS_OIDC_SCOPES" (join "," .scopes) }}
{{- $_ := set $env "SKILLBUS_OIDC_USER_CLAIM" .userClaim }}
{{- with .userTokenAudiences }}{{ $_ := set $env "SKILLBUS_USER_TOKEN_AUDIENCES" (join "," .) }}{{ end }}
{{- $_ := set $env "SKILLBUS_OIDC_GROUPS_CLAIM" .groupsClaim }}
{{- $_ := set $env "SKILLBUS_OIDC_GROUPS" (toJson .groups) }}
{{- with .existingSecret }}{{ $_ := set $files "OIDC_CLIENT_SECRET" (list . "client-secret") }}{{ end }}
{{- end }}
{{- end }}

{{- include "skillbus.service" (dict
  "root" . "service" "registry" "values" (list .Values.registry (pick .Values.signIn.oidc "egress")) "env" $env "files" $files
  "reachesOut" .Values.signIn.oidc.enabled) }}
