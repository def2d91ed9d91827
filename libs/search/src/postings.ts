/**
 * The skills that have one term, and how often each has it. A large index has millions of these
 * pairs, so each is one number: the skill's slot, and below it the count in eighths.
 */
export type Postings = readonly number[] | Uint32Array;

const COUNT_BITS = 12;
const MAX_EIGHTHS = 2 ** COUNT_BITS - 1;

export function postingOf(slot: number, count: number): number {
  return (slot << COUNT_BITS) | Math.min(8 * count, MAX_EIGHTHS);
}

export function slotOf(posting: number): number {
  return posting >>> COUNT_BITS;
}

export function countOf(posting: number): number {
  return (posting & MAX_EIGHTHS) / 8;
}
