import type { SearchExplanation, SearchField } from '#protocol';
import type { Entry } from '../search-index.js';
import { textOf } from '../text/skill-text.js';
import { type Term, termsOf } from '../text/terms.js';
import { wordsOf } from '../text/words.js';
import type { LexicalScorer } from './lexical.js';

const MAX_WORDS = 8;

/** Which words of the query found the skill, and where it has them or pieces of them. */
export function tellingWords(
  scorer: LexicalScorer,
  terms: Term[],
  entry: Entry,
): SearchExplanation['words'] {
  const fields = Object.entries(textOf(entry.skill).fields).map(([field, texts]) => {
    const own = texts.flatMap((text) => termsOf(wordsOf(text)));
    return { field: field as SearchField, keys: new Set(own.map(({ key }) => key)) };
  });
  const found = new Map<string, { sum: number; fields: SearchField[] }>();
  let total = 0;
  for (const term of terms) {
    const having = fields.filter(({ keys }) => keys.has(term.key));
    if (having.length === 0) continue;
    const part = scorer.contribution(term, entry);
    // A word's own term comes before its pieces, so it is the one that names the fields.
    const word = found.get(term.word.text) ?? {
      sum: 0,
      fields: having.map(({ field }) => field),
    };
    found.set(term.word.text, { ...word, sum: word.sum + part });
    total += part;
  }
  return [...found]
    .sort(([, a], [, b]) => b.sum - a.sum)
    .slice(0, MAX_WORDS)
    .map(([word, { sum, fields }]) => ({ word, share: rounded(sum / total), fields }));
}

export function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
