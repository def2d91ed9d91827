import { MESH_ERROR_CODES } from '#contract';
import {
  HEADERS,
  MAX_HEADER_LENGTH,
  MAX_TIMEOUT_MS,
  MAX_WAIT_MS,
  meshError,
  MIN_BROKER_PAYLOAD_BYTES,
  RESENDING,
  TOOL_FORMATS,
  MAX_USER_TOKEN_LENGTH,
} from '#protocol';
import { OPERATIONS } from '#protocol/operations';
import { JOB_TOOLS, toolDefinition } from '#tool-formats';

export function pythonFiles(): Record<string, string> {
  const headers = Object.entries(HEADERS).map(
    ([field, name]) => `    "${field.replace(/[A-Z]/g, '_$&').toLowerCase()}": "${name}",`,
  );
  const retryable = [...MESH_ERROR_CODES].filter((code) => meshError(code, '').retryable);
  const repeatable = Object.entries(OPERATIONS)
    .filter(([, operation]) => operation.repeatable)
    .map(([name]) => name);

  const text = `"""Written by \`npm run generate\` from libs/protocol. Change that, not this file."""

MAX_TIMEOUT_S = ${(MAX_TIMEOUT_MS / 1000).toFixed(1)}
LONGEST_POLL_S = ${(MAX_WAIT_MS / 1000).toFixed(1)}
MAX_HEADER_LENGTH = ${MAX_HEADER_LENGTH}
MAX_USER_TOKEN_LENGTH = ${MAX_USER_TOKEN_LENGTH}
MAX_BODY_BYTES = ${MIN_BROKER_PAYLOAD_BYTES}
REPLY_GRACE_S = ${(RESENDING.replyGraceMs / 1000).toFixed(1)}
MAX_LOSSES = ${RESENDING.maxLosses}
FIRST_PAUSE_S = ${RESENDING.firstPauseMs / 1000}
LONGEST_PAUSE_S = ${RESENDING.longestPauseMs / 1000}

HEADERS = {
${headers.join('\n')}
}

# The same request may succeed later after one of these errors.
RETRYABLE_CODES = ${setOf(retryable)}

# These operations do no harm if they arrive twice. Any other is sent once.
REPEATABLE = ${setOf(repeatable)}
`;
  return {
    'clients/python/skillbus/protocol.py': text,
    'clients/python/skillbus/job_tools.py': jobTools(),
  };
}

function jobTools(): string {
  const definitions = TOOL_FORMATS.map((format) => [
    format,
    Object.values(JOB_TOOLS).map((tool) => toolDefinition(tool, format)),
  ]);
  return `"""Written by \`npm run generate\` from libs/tool-formats. Change that, not this file."""

CHECK_JOB = "${JOB_TOOLS.check.name}"
CANCEL_JOB = "${JOB_TOOLS.cancel.name}"

# The definitions of both tools for each provider, as JSON.
DEFINITIONS = r"""
${JSON.stringify(Object.fromEntries(definitions), null, 2)}
"""
`;
}

function setOf(names: string[]): string {
  return ['{', ...names.toSorted().map((name) => `    "${name}",`), '}'].join('\n');
}
