import { expect, test } from 'vitest';
import { SkillbusError } from '#protocol';
import { type Call, newCall, type ValidCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import { Payload } from '../payload.js';
import type { Handler, Stage } from '../call/stage.js';
import { StageList } from './stage-list.js';

const answer = (): Promise<Outcome> =>
  Promise.resolve({ ok: true, output: new Payload(''), source: 'live' });
const call = newCall({ requestId: 'r', name: 'a', headers: {}, body: Buffer.from('') }, answer);

/** A stage that puts its letter in front of the output. */
function signing(letter: string) {
  return class implements Stage<Call> {
    async handle(call: Call, next: Handler<Call>): Promise<Outcome> {
      const outcome = await next(call);
      if (!outcome.ok) return outcome;
      return { ...outcome, output: new Payload(letter + (outcome.output.value as string)) };
    }
  };
}

function throwing(error: Error) {
  return class implements Stage<Call> {
    handle: Stage<Call>['handle'] = () => {
      throw error;
    };
  };
}

function run(list: StageList, kind: 'request' | 'nested') {
  const instances = list.classes.map((type) => new type() as Stage<unknown>);
  return list.chain(kind, instances, answer)(call);
}

test('a call passes the stages in order, except those that its kind skips', async () => {
  const list = new StageList()
    .through(signing('a'))
    .through(signing('b'), { skip: ['nested'] })
    .through(signing('c'));
  expect(await run(list, 'request')).toMatchObject({ output: { value: 'abc' } });
  expect(await run(list, 'nested')).toMatchObject({ output: { value: 'ac' } });
});

test('a thrown SkillbusError becomes a refusal, and any other error stays one', async () => {
  const refusing = new StageList().through(throwing(SkillbusError.of('FORBIDDEN', 'No.')));
  expect(await run(refusing, 'request')).toMatchObject({ error: { code: 'FORBIDDEN' }, ran: 'no' });

  const broken = new StageList().through(throwing(new Error('A bug')));
  await expect(run(broken, 'request')).rejects.toThrow('A bug');
});

// The type check fails if the compiler accepts either of these lists.
declare const NeedsInput: new () => Stage<ValidCall>;
declare const AddsInput: new () => Stage<Call, ValidCall>;
export const wrongLists = () => [
  // @ts-expect-error -- No earlier stage has validated the input.
  new StageList().through(NeedsInput),
  // @ts-expect-error -- A replay has no validated input either.
  new StageList().through(AddsInput, { skip: ['replay'] }),
];
