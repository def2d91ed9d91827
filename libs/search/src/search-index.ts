import { countEach } from '#json';
import type { SearchField } from '#protocol';
import { type Sentence, examplesOf } from './adjustments/lift.js';
import { type Exclusions, exclusionsOf } from './adjustments/push-down.js';
import { PostingLists } from './posting-lists.js';
import { postingOf, type Postings } from './postings.js';
import { type Searchable, type SkillText, searchableTextOf } from './text/skill-text.js';
import { termsOf } from './text/terms.js';
import { wordsOf } from './text/words.js';

/** What one occurrence counts for. A name is chosen with care; examples and parameters stray. */
const FIELD_WEIGHTS: Record<SearchField, number> = {
  name: 2,
  description: 1,
  tags: 1,
  when: 1,
  examples: 0.5,
  parameters: 0.5,
};

export interface IndexedSkill<Skill extends Searchable = Searchable> {
  skill: Skill;
  /** Its place in the arrays of a search. A removed skill's slot goes to the next one. */
  slot: number;
  /** In words, weighted by field. */
  length: number;
  examples: Sentence[];
  exclusions?: Exclusions;
}

/**
 * An inverted index. Nothing that it holds for one skill depends on another, so a change touches
 * that skill's terms alone, and a search can work as if the skills hidden from it did not exist.
 */
export class SearchIndex<Skill extends Searchable = Searchable> {
  private readonly byName = new Map<string, IndexedSkill<Skill>>();
  private readonly postings = new PostingLists();
  private readonly freeSlots: number[] = [];

  constructor(skills: Iterable<Skill> = []) {
    for (const skill of skills) this.set(skill);
  }

  get slotCount(): number {
    return this.byName.size + this.freeSlots.length;
  }

  entries(): Iterable<IndexedSkill<Skill>> {
    return this.byName.values();
  }

  postingsOf(key: string): Postings {
    return this.postings.of(key);
  }

  /** Adds a skill, in place of any of the same name. */
  set(skill: Skill): void {
    if (this.byName.get(skill.name)?.skill === skill) return;
    this.delete(skill.name);
    const text = searchableTextOf(skill);
    const { counts, length } = countTerms(text);
    const slot = this.freeSlots.pop() ?? this.slotCount;
    const [examples, exclusions] = [examplesOf(text), exclusionsOf(skill, text)];
    this.byName.set(skill.name, { skill, slot, length, examples, exclusions });
    for (const [key, count] of counts) this.postings.add(key, postingOf(slot, count));
  }

  delete(name: string): void {
    const entry = this.byName.get(name);
    if (!entry) return;
    for (const key of countTerms(searchableTextOf(entry.skill)).counts.keys()) {
      this.postings.remove(key, entry.slot);
    }
    this.byName.delete(name);
    this.freeSlots.push(entry.slot);
  }
}

function countTerms({ fields }: SkillText): { counts: Map<string, number>; length: number } {
  const counts = new Map<string, number>();
  let length = 0;
  for (const [field, texts] of Object.entries(fields)) {
    const weight = FIELD_WEIGHTS[field as SearchField];
    const words = texts.map(wordsOf);
    length += weight * words.flat().filter(({ kind }) => kind !== 'filler').length;
    for (const [key, count] of countEach(words.flatMap(termsOf).map((term) => term.key))) {
      const counted = field === 'parameters' ? dampened(count) : count;
      counts.set(key, (counts.get(key) ?? 0) + weight * counted);
    }
  }
  return { counts, length };
}

/**
 * A schema repeats itself more because of its shape than for emphasis. Quarters add up exactly,
 * so that no score depends on the order in which skills were indexed.
 */
function dampened(count: number): number {
  return Math.round(4 * Math.sqrt(count)) / 4;
}
