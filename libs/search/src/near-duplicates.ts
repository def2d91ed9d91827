import type { Searchable } from './text/skill-text.js';
import { subjectsOf } from './text/words.js';

type Described = Pick<Searchable, 'name' | 'description'>;

/** The share of their words that two skills have in common. Siblings often differ in one of five. */
const NEARLY_THE_SAME = 0.85;
/** Two descriptions such as "Sends it" are alike only in saying nothing. */
const FEWEST_WORDS = 3;

const vocabularies = new WeakMap<Described, Record<'description' | 'withName', Set<string>>>();

/** The other skills that say nearly the same of themselves, the most alike first. */
export function nearDuplicatesOf<Skill extends Described>(
  skill: Described,
  others: Iterable<Skill>,
): Skill[] {
  const own = vocabularyOf(skill);
  const found: { other: Skill; likeness: number }[] = [];
  for (const other of others) {
    if (other.name === skill.name) continue;
    const { description, withName } = vocabularyOf(other);
    const likeness = Math.max(dice(own.description, description), dice(own.withName, withName));
    if (likeness >= NEARLY_THE_SAME) found.push({ other, likeness });
  }
  return found.sort((a, b) => b.likeness - a.likeness).map(({ other }) => other);
}

function vocabularyOf(skill: Described): Record<'description' | 'withName', Set<string>> {
  const vocabulary = vocabularies.get(skill) ?? {
    description: subjectsOf(skill.description),
    withName: subjectsOf(`${skill.name} ${skill.description}`),
  };
  vocabularies.set(skill, vocabulary);
  return vocabulary;
}

function dice(first: Set<string>, second: Set<string>): number {
  let shared = 0;
  for (const word of first) if (second.has(word)) shared++;
  return shared < FEWEST_WORDS ? 0 : (2 * shared) / (first.size + second.size);
}
