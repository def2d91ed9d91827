import { both, type Versions } from '../compare/difference.js';
import type { Contract } from '../contract.js';
import { MESH_ERROR_CODES } from '../mesh-codes.js';
import { quote } from '../messages.js';
import type { Entry } from '../reading/entry.js';
import { readChoice, readList } from '../reading/values.js';
import { type Fields, loses, type SkillReader } from './field.js';
import { record } from './record.js';
import { listSchema, textSchema } from './value-types.js';

const POLICY = record({
  floors: { schema: listSchema({ type: 'number', minimum: 0, maximum: 100 }), read: readFloors },
  fatal_errors: { schema: listSchema(textSchema()), read: readCodes },
});

export const ROLLOUT: Fields['rollout'] = {
  description:
    'When a canary is rolled back: `{ floors: [99.5, 99], fatal_errors: [CODE] }`. The floors are the lowest health allowed at each step, in percent. One fatal error rolls it back at once.',
  ...POLICY,
  change: { area: 'behaviour', weakens: ['rollout', isJudgedLessStrictly] },
};

function readFloors(entry: Entry): number[] | undefined {
  const floors = readList(entry, (floor) => {
    const { value } = floor;
    if (typeof value === 'number' && value >= 0 && value <= 100) return value;
    floor.refuse(
      `cannot be ${quote(value ?? null)}. Write a percentage as a number, such as 99.5.`,
    );
    return undefined;
  });
  return floors.length > 0 ? floors : undefined;
}

function readCodes(entry: Entry, { front }: SkillReader): string[] {
  const codes = [...front.get('errors').keys, ...MESH_ERROR_CODES];
  return readList(entry, (code) => readChoice(code, codes));
}

function isJudgedLessStrictly(contracts: Versions<Contract>): boolean {
  if (loses(({ rollout }) => rollout?.fatal_errors ?? [])(contracts)) return true;
  const { before, after } = both(contracts, ({ rollout }) => rollout?.floors);
  // Only the registry knows the default floors, so any change to or from them is reported.
  if (!before || !after) return before !== after;
  const floorAt = (floors: number[], step: number): number => floors[step] ?? floors.at(-1) ?? 0;
  const steps = [...before.keys(), ...after.keys()];
  return steps.some((step) => floorAt(after, step) < floorAt(before, step));
}
