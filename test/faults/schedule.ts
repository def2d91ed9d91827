import fc from 'fast-check';
import type { Mood } from './upstream.js';

const TARGETS = ['router', 'executor', 'registry', 'audit', 'gateway', 'broker'] as const;
const PROCESS_HARMS = ['kill', 'pause', 'restart'] as const;
const MOODS = ['slow', 'refusing', 'garbling'] as const;

export const HARMS = [...PROCESS_HARMS, ...MOODS];

export type Kind =
  | { target: (typeof TARGETS)[number]; harm: (typeof PROCESS_HARMS)[number] }
  | { target: 'upstream'; harm: Mood };

export type Fault = Kind & {
  /** Picks among the target's replicas, modulo their number. */
  replica: number;
  lastsMs: number;
  /** Whether the next fault begins before this one has ended. */
  overlaps: boolean;
};

export const KINDS: Kind[] = [
  ...TARGETS.flatMap((target) => PROCESS_HARMS.map((harm) => ({ target, harm }))),
  ...MOODS.map((harm) => ({ target: 'upstream' as const, harm })),
];

/** Dealt from shuffled decks, so that every kind of fault comes up before any comes again. */
export function scheduleFor(seed: number, count: number, harms: Kind['harm'][]): Fault[] {
  const cards = KINDS.filter(({ harm }) => harms.includes(harm));
  const deck = fc.shuffledSubarray(cards, { minLength: cards.length });
  const detail = fc.record({
    replica: fc.nat(5),
    lastsMs: fc.integer({ min: 500, max: 5000 }),
    overlaps: fc.constantFrom(true, false, false),
  });
  const kinds = fc.sample(deck, { seed, numRuns: Math.ceil(count / cards.length) }).flat();
  const details = fc.sample(fc.noBias(detail), { seed, numRuns: count });
  return details.map((each, index) => ({ ...kinds[index]!, ...each }));
}
