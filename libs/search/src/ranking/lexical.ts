import type { Entry, SearchIndex } from '../search-index.js';
import { type Term, termsOf } from '../text/terms.js';
import { sentencesOf, type Word, wordsOf } from '../text/words.js';

/** BM25's k1 and b. */
const SATURATION = 2.5;
const LENGTH_EFFECT = 0.75;
/** Among three skills no word is rare. A small catalog is judged as part of a larger one. */
const IMAGINED_SKILLS = 10;
/** Beyond these, sentences count only as part of the whole. */
const MAX_SENTENCES = 16;

/** The whole query, or one sentence of it. */
export interface Passage {
  words: Word[];
  /** By slot. About 1 for a skill that has all of the passage's words, some of them rare. */
  evidence: Float64Array;
}

export interface Reading {
  whole: Passage;
  /** A request for three things is about three skills, and each is best seen in its own sentence. */
  sentences: Passage[];
}

/** BM25F, with every statistic taken from the visible skills alone. */
export class LexicalScorer {
  /** By slot. It is infinite for a hidden skill, which so gathers no evidence. */
  private readonly damping: Float64Array;
  private readonly holders = new Map<string, number>();

  constructor(
    private readonly index: SearchIndex,
    private readonly visible: Entry[],
  ) {
    const average = visible.reduce((sum, { length }) => sum + length, 0) / visible.length || 1;
    this.damping = new Float64Array(index.slotCount).fill(Infinity);
    for (const { slot, length } of visible) {
      this.damping[slot] = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / average);
    }
  }

  read(query: string): Reading {
    const sentences = sentencesOf(query)
      .map((sentence) => {
        const words = wordsOf(sentence);
        return { words, terms: termsOf(words) };
      })
      .filter(({ terms }) => terms.length > 0);
    const whole = this.passage(
      sentences.flatMap(({ words }) => words),
      sentences.flatMap(({ terms }) => terms),
    );
    if (sentences.length <= 1) return { whole, sentences: [whole] };
    const first = sentences.slice(0, MAX_SENTENCES);
    return { whole, sentences: first.map(({ words, terms }) => this.passage(words, terms)) };
  }

  /** What one term adds for one skill, in the units of BM25. */
  contribution({ key, weight }: Term, { slot }: Entry): number {
    const { slots, counts } = this.index.postingsOf(key);
    const count = counts[slots.indexOf(slot)] ?? 0;
    return weight * this.rarity(this.holdersOf(key)) * strength(count, this.damping[slot]);
  }

  private passage(words: Word[], terms: Term[]): Passage {
    const weights = new Map<string, number>();
    let mass = 0;
    for (const { key, weight, word } of distinctTerms(terms)) {
      const holders = this.holdersOf(key);
      const weighted = weight * this.rarity(holders);
      if (holders > 0) weights.set(key, weighted);
      // A number that no skill mentions is a value for the call, not a wish that goes unmet.
      if (holders > 0 || word.kind === 'subject') mass += weighted;
    }
    // Between a share of the query, which is hard on long ones, and a sum, which flatters them.
    const scale = Math.sqrt(Math.max(mass, this.rarity(1)) * this.rarity(1));

    const evidence = new Float64Array(this.index.slotCount);
    for (const [key, weight] of weights) this.add(evidence, key, weight / scale);
    return { words, evidence };
  }

  private add(evidence: Float64Array, key: string, weight: number): void {
    const { slots, counts } = this.index.postingsOf(key);
    const { damping } = this;
    for (let place = 0; place < slots.length; place++) {
      const slot = slots[place] ?? 0;
      evidence[slot] = (evidence[slot] ?? 0) + weight * strength(counts[place], damping[slot]);
    }
  }

  /** How many visible skills have the term. */
  private holdersOf(key: string): number {
    const { slots } = this.index.postingsOf(key);
    if (this.visible.length === this.index.size) return slots.length;
    const holders = this.holders.get(key) ?? countFinite(this.damping, slots);
    this.holders.set(key, holders);
    return holders;
  }

  private rarity(holders: number): number {
    return Math.log((this.visible.length + IMAGINED_SKILLS + 1) / (Math.max(1, holders) + 0.5));
  }
}

/** Saying a word twice asks for nothing more. */
export function distinctTerms(terms: Term[]): Term[] {
  const strongest = new Map<string, Term>();
  for (const term of terms) {
    if (term.weight > (strongest.get(term.key)?.weight ?? 0)) strongest.set(term.key, term);
  }
  return [...strongest.values()];
}

function strength(count = 0, damping = Infinity): number {
  return count / (count + damping);
}

function countFinite(values: Float64Array, places: number[]): number {
  let count = 0;
  for (const place of places) if (values[place] !== Infinity) count++;
  return count;
}
