import type { Logged } from './callers/load.js';
import { MAX_TRIES } from './callers/models.js';
import type { LedgerEntry } from './upstream.js';

export interface History {
  calls: Logged[];
  ledger: LedgerEntry[];
  /** The request id and outcome of every reply record in the audit trail. */
  records: { request_id: string; outcome?: string }[];
}

export interface Check {
  claim: string;
  /** How many cases it looked at. With none, it has shown nothing. */
  examined: number;
  violations: string[];
}

/** The codes that tell a caller that its write did not run. */
const NOT_RUN = new Set(['UNAVAILABLE', 'TIMEOUT', 'OVERLOADED', 'CIRCUIT_OPEN', 'RATE_LIMITED']);
const CACHED = new Set(['read_cached', 'read_mine']);

export function checkHistory({ calls, ledger, records }: History): Check[] {
  const runsOf = groupBy(ledger, (entry) => entry.write);
  const ranUnder = new Set(ledger.map((entry) => entry.requestId));
  const recordsOf = groupBy(records, (record) => record.request_id);
  const triesOf = groupBy(calls.filter(isWrite), (call) => call.write!);
  const answered = calls.flatMap(({ skill, reply }) =>
    reply?.meta.request_id ? { skill, reply } : [],
  );

  return [
    check('no write ran more often than it was meant to', [...runsOf], ([write, runs]) => {
      const tries = triesOf.get(write) ?? [];
      const wishes = tries.some(({ isSecondWish }) => isSecondWish) ? 2 : 1;
      const times = runs.map(({ at }) => at).join(' and ');
      return runs.length > wishes && `${write} ran at ${times}. ${storyOf(tries)}`;
    }),

    check(
      'an answered write can be run again',
      [...triesOf.values()]
        .map((tries) => tries.filter(({ isSecondWish }) => isSecondWish))
        .filter((tries) => tries.length > 0),
      (tries) => {
        const repeats = tries.filter(({ reply }) => reply?.ok && reply.meta.deduplicated);
        return repeats.length === MAX_TRIES && storyOf(tries);
      },
    ),

    check(
      'every ok write ran',
      [...triesOf].filter(([, tries]) => tries.some(({ reply }) => reply?.ok)),
      ([write]) => !runsOf.has(write) && write,
    ),

    check(
      'no write reported as not run did run',
      calls.filter(isWrite).filter(saysNotRun),
      (call) => {
        const ranThen = ranUnder.has(call.reply!.meta.request_id);
        const write = call.write!;
        const neverSaidOtherwise = triesOf.get(write)!.every(saysNotRun);
        return (ranThen || (runsOf.has(write) && neverSaidOtherwise)) && JSON.stringify(call);
      },
    ),

    check('every answered call has exactly one reply record', answered, ({ reply }) => {
      const found = recordsOf.get(reply.meta.request_id) ?? [];
      // An error that says that it could not be recorded in time may have no record.
      const isRight = reply.ok
        ? found.length === 1 && found[0]?.outcome === 'ok'
        : found.length === 1 || (found.length === 0 && reply.meta.recorded === false);
      return !isRight && `${found.length} records for ${JSON.stringify(reply)}`;
    }),

    check(
      'no degraded answer is unmarked',
      answered.filter(({ skill, reply }) => reply.ok && !isFresh(skill, reply)),
      ({ reply }) => !(reply.meta.degraded && reply.meta.fallback?.reason) && JSON.stringify(reply),
    ),

    check(
      "no user gets another's answer",
      calls.filter(({ user, reply }) => user !== undefined && reply?.ok),
      (call) => {
        const { user, write, reply } = call;
        // A skill with a shared cache may be told of no user.
        const madeFor = reply?.ok && (reply.output.user ?? (write === undefined && user));
        return madeFor !== user && JSON.stringify(call);
      },
    ),

    check(
      'a noisy caller takes no skill from a quiet one',
      calls.filter(({ besideNoise }) => besideNoise),
      (call) => call.reply?.ok !== true && JSON.stringify(call),
    ),
  ];
}

function storyOf(tries: Logged[]): string {
  const replies = tries.map(({ reply, at = '' }) => {
    if (!reply) return `${at} gave up`;
    const code = reply.ok ? 'ok' : reply.error.code;
    return `${at} ${code}${reply.meta.deduplicated ? ' as a repeat' : ''}`;
  });
  return `${tries[0]?.skill ?? ''} by ${tries[0]?.door ?? 'a program'}: ${replies.join(', ')}`;
}

/** Whether the skill's own upstream made this answer for this call, or for its cache. */
function isFresh(skill: string, reply: NonNullable<Logged['reply']>): boolean {
  if (!reply.ok || reply.output.route !== skill) return false;
  const { request_id, repeat_of = request_id, source } = reply.meta;
  return reply.output.made_for === repeat_of || (CACHED.has(skill) && source === 'cache');
}

function isWrite(call: Logged): boolean {
  return call.write !== undefined;
}

function saysNotRun({ reply }: Logged): boolean {
  return reply !== undefined && !reply.ok && NOT_RUN.has(reply.error.code);
}

export function check<Case>(
  claim: string,
  cases: Case[],
  violationIn: (each: Case) => string | false,
): Check {
  return {
    claim,
    examined: cases.length,
    violations: cases.flatMap((each) => violationIn(each) || []),
  };
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}
