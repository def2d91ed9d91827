import { expect, test } from 'vitest';
import type { MeshErrorCode } from '#contract';
import { meshError } from '#protocol';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import { Payload } from '../payload.js';
import { unrecorded } from './unrecorded.js';

const failed = (code: MeshErrorCode, how: Partial<Failed>): Failed => ({
  ok: false,
  error: meshError(code, 'Why.'),
  ran: 'no',
  remedy: 'retry',
  ...how,
});

test.each<[string, Failed]>([
  ['the router refused', refusal('FORBIDDEN', 'No.')],
  ['met a full queue', failed('OVERLOADED', { verdict: 'excused', unserved: true })],
  ['expired in a queue', failed('TIMEOUT', { verdict: 'excused', unserved: true })],
  ["ran out of its caller's time", failed('TIMEOUT', { verdict: 'excused', ran: 'maybe' })],
])('a call that %s keeps its error without a record', (_, outcome) => {
  expect(unrecorded(outcome, false, undefined)).toEqual({ ...outcome, recorded: false });
});

test.each<[string, Outcome, string]>([
  ['output', { ok: true, output: new Payload(1), source: 'live' }, 'OUTCOME_UNKNOWN'],
  ['failure', failed('SKILL_FAILED', { verdict: 'faulty', ran: 'yes' }), 'OUTCOME_UNKNOWN'],
  ['own refusal', failed('UNAVAILABLE', { verdict: 'faulty' }), 'UNAVAILABLE'],
])("a skill's %s is withheld without a record", (_, outcome, codeOfWrite) => {
  const withheld = { message: expect.stringContaining('withheld') };
  expect(unrecorded(outcome, false, 'full').error).toMatchObject({
    ...withheld,
    code: 'UNAVAILABLE',
  });
  expect(unrecorded(outcome, true, 'full').error).toMatchObject({ ...withheld, code: codeOfWrite });
});
