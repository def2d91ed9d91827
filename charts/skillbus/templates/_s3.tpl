{{/*
Adds what a service needs for S3 to its `env`, `files`, `volumes` and `account`, and renders its own
service account if it assumes a role. `s3` holds the values, and `setting` is their name.
*/}}
{{- define "skillbus.s3" -}}
{{- $_ := set .env "SKILLBUS_S3_ENDPOINT" .s3.endpoint }}
{{- $_ := set .env "SKILLBUS_S3_REGION" .s3.region }}
{{- $_ := set .env "SKILLBUS_S3_ADDRESSING" .s3.addressing }}
{{- if (.s3.webIdentity).roleArn }}
{{- $identity := .s3.webIdentity }}
{{- $token := dict "serviceAccountToken" (dict "audience" ($identity.audience | default "sts.amazonaws.com") "path" "token") }}
{{- $_ := set .volumes "web-identity" (dict "path" "/run/web-identity" "source" (dict "projected" (dict "sources" (list $token)))) }}
{{- $_ := set .env "SKILLBUS_S3_WEB_IDENTITY_TOKEN_FILE" "/run/web-identity/token" }}
{{- $_ := set .env "SKILLBUS_S3_ROLE_ARN" $identity.roleArn }}
{{- $_ := set .env "SKILLBUS_S3_STS_ENDPOINT" $identity.stsEndpoint }}
{{- /* The executors run skills' code, so they must not share the account that the role trusts. */}}
{{- $_ := set .account "serviceAccountName" (include "skillbus.nameOf" (list .root .service)) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "skillbus.metadata" (list .root .service) | nindent 2 }}
automountServiceAccountToken: false
{{- else }}
{{- $secret := required (printf "%s needs an existingSecret, or webIdentity.roleArn." .setting) .s3.existingSecret }}
{{- $_ := set .files "S3_ACCESS_KEY_ID" (list $secret "access-key-id") }}
{{- $_ := set .files "S3_SECRET_ACCESS_KEY" (list $secret "secret-access-key") }}
{{- end }}
{{- end }}
