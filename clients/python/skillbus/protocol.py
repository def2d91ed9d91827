"""Written by `npm run generate` from libs/protocol. Change that, not this file."""

MAX_TIMEOUT_S = 3600.0
LONGEST_POLL_S = 30.0
MAX_HEADER_LENGTH = 256
MAX_USER_TOKEN_LENGTH = 12288
MAX_BODY_BYTES = 8388608
REPLY_GRACE_S = 1.0
MAX_LOSSES = 3
FIRST_PAUSE_S = 0.025
LONGEST_PAUSE_S = 0.5

HEADERS = {
    "authorization": "Authorization",
    "user": "On-Behalf-Of",
    "user_token": "User-Token",
    "conversation": "Conversation-Id",
    "version": "Skill-Version",
    "fingerprint": "Skill-Fingerprint",
    "idempotency_key": "Idempotency-Key",
    "tool_call_id": "Tool-Call-Id",
    "call_id": "Call-Id",
    "approval_id": "Approval-Id",
    "timeout_ms": "Timeout-Ms",
    "wait_ms": "Wait-Ms",
    "traceparent": "traceparent",
}

# The same request may succeed later after one of these errors.
RETRYABLE_CODES = {
    "CIRCUIT_OPEN",
    "IN_PROGRESS",
    "OVERLOADED",
    "RATE_LIMITED",
    "TIMEOUT",
    "UNAVAILABLE",
}

# These operations do no harm if they arrive twice. Any other is sent once.
REPEATABLE = {
    "approvals.deny",
    "approvals.follow",
    "approvals.get",
    "approvals.grant",
    "approvals.list",
    "attachments.create",
    "attachments.delete",
    "attachments.finish",
    "attachments.get",
    "attachments.read",
    "attachments.write",
    "audit.follow",
    "audit.query",
    "backup",
    "calls.acknowledge",
    "calls.cancel",
    "catalog.follow",
    "connections.accounts",
    "connections.add",
    "connections.disconnect",
    "connections.list",
    "connections.remove",
    "deprecate",
    "describe",
    "disable",
    "drafts.check",
    "drafts.start",
    "enable",
    "files.read",
    "fleet",
    "gaps",
    "guards.list",
    "guards.set",
    "health",
    "inspect",
    "jobs.cancel",
    "jobs.get",
    "jobs.list",
    "jobs.settle",
    "keys.list",
    "keys.revoke",
    "list",
    "oidc.start",
    "oidc.status",
    "publish",
    "receipt",
    "restore",
    "retire",
    "reviews.approve",
    "reviews.follow",
    "reviews.get",
    "reviews.list",
    "reviews.reject",
    "rollout.default",
    "rollout.pause",
    "rollout.resume",
    "rollout.start",
    "rollout.status",
    "rules.list",
    "rules.remove",
    "rules.set",
    "search",
    "sessions.close",
    "sessions.open",
    "sign_ins.list",
    "sign_ins.revoke",
    "status",
    "traffic",
    "whoami",
}
