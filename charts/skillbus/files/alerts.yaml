# Written by `npm run generate` from deploy/monitoring/alerts.ts.
groups:
  - name: skillbus.skills
    rules:
      - alert: SkillbusCriticalSkillFailing
        expr: |-
          (sum by (namespace, skill) (increase(skillbus_replies_total{skill!="", fate="failed"}[10m])) >= 3)
          / sum by (namespace, skill) (increase(skillbus_replies_total{skill!="", fate!="refused"}[10m])) > 0.01
          and on (namespace, skill) last_over_time(skillbus_skill_info{critical="true"}[1h])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The critical skill {{ $labels.skill }} succeeds in under 99% of calls
          description: "{{ $value | humanizePercentage }} of its calls failed in the last 10 minutes."
          runbook_url: docs/guides/runbook.md#skillbuscriticalskillfailing
      - alert: SkillbusSkillFailing
        expr: |-
          (sum by (namespace, skill) (increase(skillbus_replies_total{skill!="", fate="failed"}[10m])) >= 3)
          / sum by (namespace, skill) (increase(skillbus_replies_total{skill!="", fate!="refused"}[10m])) > 0.05
          unless on (namespace, skill) last_over_time(skillbus_skill_info{critical="true"}[1h])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.skill }} succeeds in under 95% of calls"
          description: "{{ $value | humanizePercentage }} of its calls failed in the last 10 minutes."
          runbook_url: docs/guides/runbook.md#skillbusskillfailing
      - alert: SkillbusSkillSlow
        expr: |-
          (sum by (namespace, skill) (increase(skillbus_slow_attempts_total{skill!=""}[10m])) >= 3)
          / sum by (namespace, skill) (increase(skillbus_attempts_total{skill!=""}[10m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The p95 of {{ $labels.skill }} is over 80% of its timeout
          description: "{{ $value | humanizePercentage }} of its attempts took that long in the last 10 minutes."
          runbook_url: docs/guides/runbook.md#skillbusskillslow
      - alert: SkillbusFallbacksHigh
        expr: |-
          (sum by (namespace, skill) (increase(skillbus_fallbacks_total{skill!=""}[10m])) >= 3)
          / sum by (namespace, skill) (increase(skillbus_replies_total{skill!="", fate="answered"}[10m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of the answers of {{ $labels.skill }} are degraded
          description: "{{ $value | humanizePercentage }} of its answers came from a fallback in the last 10 minutes."
          runbook_url: docs/guides/runbook.md#skillbusfallbackshigh
      - alert: SkillbusInputViolationsHigh
        expr: |-
          (sum by (namespace, skill) (increase(skillbus_input_violations_total{skill!=""}[10m])) >= 3)
          / sum by (namespace, skill) (increase(skillbus_replies_total{skill!=""}[10m])) > 0.001
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Over 0.1% of the calls to {{ $labels.skill }} break its contract
          description: "{{ $value | humanizePercentage }} of its calls were refused as INVALID_INPUT in the last 10 minutes."
          runbook_url: docs/guides/runbook.md#skillbusinputviolationshigh
      - alert: SkillbusBreakerOpen
        expr: max by (namespace, skill, version) (skillbus_breaker_open) == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: The breaker of {{ $labels.skill }} {{ $labels.version }} is open
          description: At least one router has stopped sending calls to this version.
          runbook_url: docs/guides/runbook.md#skillbusbreakeropen
  - name: skillbus.mesh
    rules:
      - alert: SkillbusDomainWithoutExecutor
        expr: max by (namespace, domain) (skillbus_domain_served) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The domain {{ $labels.domain }} has no executor
          description: Its skills answer UNAVAILABLE, or fall back.
          runbook_url: docs/guides/runbook.md#skillbusdomainwithoutexecutor
      - alert: SkillbusServiceDown
        expr: |-
          (
            label_replace(group by (namespace) (last_over_time(skillbus_service_ready[1h])), "component", "router", "", "")
            or label_replace(group by (namespace) (last_over_time(skillbus_service_ready[1h])), "component", "registry", "", "")
            or label_replace(group by (namespace) (last_over_time(skillbus_service_ready[1h])), "component", "audit", "", "")
            or group by (namespace, component) (last_over_time(skillbus_service_ready{component="gateway"}[1h]))
          )
          unless on (namespace, component) skillbus_service_ready == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No {{ $labels.component }} replica is ready
          description: Run skillbus doctor. If every service is down at once, look at the broker.
          runbook_url: docs/guides/runbook.md#skillbusservicedown
      - alert: SkillbusAuditStreamFilling
        expr: |-
          0 * (max by (namespace) (skillbus_audit_backlog_bytes) / max by (namespace) (skillbus_audit_stream_limit_bytes) > 0.9)
          or (max by (namespace) (skillbus_audit_stream_limit_bytes) - max by (namespace) (skillbus_audit_backlog_bytes))
          / (max by (namespace) (deriv(skillbus_audit_backlog_bytes[10m])) > 0) < 4 * 3600
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The audit stream is filling up, and then every call is refused
          description: "{{ if $value }}At this rate it is full in {{ $value | humanizeDuration }}.{{ else }}It is over 90% full.{{ end }}"
          runbook_url: docs/guides/runbook.md#skillbusauditstreamfilling
      - alert: SkillbusBrokerNotStoring
        expr: min by (namespace) (skillbus_audit_writable) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The broker does not store audit records, so calls are refused
          description: Its disk or the audit stream may be full. A router's /readyz says which.
          runbook_url: docs/guides/runbook.md#skillbusbrokernotstoring
      - alert: SkillbusStoreFilling
        expr: max by (namespace, store) (skillbus_store_bytes{store!="audit"}) / max by (namespace, store) (skillbus_store_limit_bytes{store!="audit"}) > 0.6
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The broker's store {{ $labels.store }} is filling up
          description: It is {{ $value | humanizePercentage }} full. New entries are refused at 90%, and a large caller's sooner.
          runbook_url: docs/guides/runbook.md#skillbusstorefilling
      - alert: SkillbusAuditLagging
        expr: max by (namespace) (skillbus_audit_lag_seconds) > 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The audit index is behind
          description: Receipts are {{ $value | humanizeDuration }} late, and rollouts hold still.
          runbook_url: docs/guides/runbook.md#skillbusauditlagging
      - alert: SkillbusArchiveFailing
        expr: sum by (namespace) (increase(skillbus_audit_archive_failures_total[10m])) > 0
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: Audit records cannot be moved to the archive
          description: They stay in the database, which grows. The audit service's log says why.
          runbook_url: docs/guides/runbook.md#skillbusarchivefailing
  - name: skillbus.jobs
    rules:
      - alert: SkillbusJobsStuck
        expr: max by (namespace, reason) (skillbus_jobs_stuck) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Jobs are stuck, waiting for a {{ $labels.reason }}
          description: "{{ $value }} of them cannot go on. The console lists them under Jobs."
          runbook_url: docs/guides/runbook.md#skillbusjobsstuck
      - alert: SkillbusUndoFailed
        expr: sum by (namespace) (increase(skillbus_job_undos_total{result="failed"}[1h])) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A failed workflow could not undo one of its steps
          description: What that step did is still in effect, and a person must reverse it.
          runbook_url: docs/guides/runbook.md#skillbusundofailed
  - name: skillbus.trends
    interval: 4m
    rules:
      - alert: SkillbusDeprecatedUseRising
        expr: |-
          sum by (namespace, skill) (increase(skillbus_deprecated_invocations_total[1d])) >= 10
          unless sum by (namespace, skill) (increase(skillbus_deprecated_invocations_total[1d])) <= 1.2 * sum by (namespace, skill) (increase(skillbus_deprecated_invocations_total[1d] offset 1d))
          unless sum by (namespace, skill) (increase(skillbus_deprecated_invocations_total[1d])) <= 1.2 * sum by (namespace, skill) (increase(skillbus_deprecated_invocations_total[1d] offset 1w))
          and on (namespace, skill) last_over_time(skillbus_deprecation_info[1h] offset 2d)
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Use of the deprecated skill {{ $labels.skill }} is rising
          description: It had {{ $value | printf "%.0f" }} calls in the last day.
          runbook_url: docs/guides/runbook.md#skillbusdeprecateduserising
