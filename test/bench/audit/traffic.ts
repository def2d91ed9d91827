import { v7 as uuid } from 'uuid';
import type { CallRecord } from '#protocol';
import { sha256 } from '#service-kit';
import { seeded } from '../../../services/registry/src/rollout/judge/testing/simulate.js';

export const SKILLS = 500;
const KEYS = 1000;
const USERS = 100_000;
const FAILURES = ['TIMEOUT', 'SKILL_FAILED', 'UNAVAILABLE', 'INVALID_OUTPUT'];
const REFUSALS = ['INVALID_INPUT', 'RATE_LIMITED', 'FORBIDDEN'];

export type Workload = (at: number) => CallRecord[];

export const skillName = (rank: number): string => `skill_${rank}`;
export const callerName = (rank: number): string => `agent-${rank}`;
export const userName = (rank: number): string => `user-${rank}@example.com`;

const RUN = uuid().slice(-12);
let made = 0;

function reply(at: number, skill: string, caller: number, duration_ms: number): CallRecord {
  const input = { order_id: String(2_024_052_100_000_000 + ++made), verbose: false };
  return {
    id: `${RUN}.${made}`,
    at: new Date(at).toISOString(),
    kind: 'reply',
    request_id: uuid({ msecs: Math.max(0, at - duration_ms) }),
    caller: { id: caller.toString(16).padStart(16, '0'), name: callerName(caller) },
    skill,
    version: '1.0.0',
    effect: 'read',
    input_bytes: 47,
    input,
    input_hash: sha256(JSON.stringify(input)),
    outcome: 'ok',
    source: 'live',
    output: { status: 'shipped', order_id: input.order_id },
    attempts: [{ version: '1.0.0', outcome: 'ok', verdict: 'answered', duration_ms }],
    duration_ms,
  };
}

/** One key calls one skill, with inputs that differ. */
export function uniformCalls(): Workload {
  const random = seeded(1);
  return (at) => [reply(at, skillName(0), 0, 2 + Math.floor(random() * 8))];
}

/**
 * Skills, keys and users are each as popular as 1 / rank. One skill in five writes, durations
 * spread log-normally, and one call in twenty ends in an error.
 */
export function mixedCalls(
  seed: number,
  skills = Array.from({ length: SKILLS }, (_, rank) => skillName(rank)),
): Workload {
  const random = seeded(seed);
  const rankAmong = (count: number): number => Math.floor((count + 1) ** random()) - 1;
  const oneOf = (codes: string[]): string => codes[rankAmong(codes.length)]!;

  return (at) => {
    const skill = rankAmong(skills.length);
    const normal = (random() + random() + random() - 1.5) * 2;
    const duration_ms = Math.round((5 + (skill % 7) * 40) * Math.exp(normal / 2));
    // A skill has its own regular callers.
    const record = reply(at, skills[skill]!, (skill * 7 + rankAmong(50)) % KEYS, duration_ms);
    const user = rankAmong(USERS);
    record.user = userName(user);
    record.conversation = `conversation-${user}-${Math.floor(at / 3_600_000)}`;
    record.version = record.attempts[0]!.version = skill % 4 === 1 ? '2.1.0' : '1.0.0';

    const luck = random();
    if (luck < 0.03) return [{ ...withError(record, oneOf(REFUSALS)), attempts: [] }];
    const ended = luck < 0.05 ? withError(record, oneOf(FAILURES)) : record;
    if (skill % 5 !== 4) return [ended];

    const write = { effect: 'write', idempotency_key: `key-${made}` } as const;
    const unknown = { outcome: undefined, output: undefined, attempts: [] };
    return [
      { ...record, ...write, ...unknown, id: `${record.id}i`, kind: 'intent' },
      { ...ended, ...write },
    ];
  };
}

function withError(record: CallRecord, code: string): CallRecord {
  return {
    ...record,
    outcome: code,
    output: undefined,
    error: { code, message: 'The call did not succeed.', retryable: false },
    attempts: record.attempts.map((attempt) => ({ ...attempt, outcome: code, verdict: 'faulty' })),
  };
}
