import type { SkillText } from '../text/skill-text.js';
import { withoutProhibition } from '../text/when-lines.js';
import { subjectsOf, type Word, wordsOf } from '../text/words.js';
import type { Adjustment, Saying } from './lift.js';
import { likenessOf, type Statement, statementOf, WORD_WEIGHTS } from './likeness.js';

export interface Exclusions {
  /** Every subject that the skill says it is about. */
  own: Set<string>;
  wanted: Statement[];
  forbidden: Saying[];
}

/** In "Cancel my order", said of an order's status, it is the foreign word "cancel" that matters. */
const FOREIGN_WEIGHT = 2;
/** With no foreign word in common, a query must be nearly the line itself. */
const NEARLY_THE_SAME = 0.85;
/** The skill stays in the results, so that an explanation can say why it is last. */
const LOWEST_FACTOR = 0.05;

export function exclusionsOf({ fields, forbidden }: SkillText): Exclusions | undefined {
  if (forbidden.length === 0) return undefined;
  const { parameters, ...purpose } = fields;
  const texts = Object.values(purpose).flat();
  const own = subjectsOf(texts.join('\n'));
  return {
    own,
    wanted: texts.map((text) => weighed(wordsOf(text), own)),
    forbidden: forbidden.map((text) => ({
      text,
      statement: weighed(wordsOf(withoutProhibition(text)), own),
    })),
  };
}

/** Applies when a passage is more like something that the skill is not for than anything it is for. */
export function pushDown(exclusions: Exclusions, passages: Word[][]): Adjustment | undefined {
  let strongest: Adjustment | undefined;
  for (const words of passages) {
    const asked = weighed(words, exclusions.own);
    const likenessTo = likenessOf(asked);
    const wanted = Math.max(0, ...exclusions.wanted.map(likenessTo));
    for (const { text, statement } of exclusions.forbidden) {
      const forbidden = likenessTo(statement);
      if (forbidden <= wanted) continue;
      if (forbidden < NEARLY_THE_SAME && !sharesForeignWord(asked, statement)) continue;
      const factor = Math.max(LOWEST_FACTOR, (1 - forbidden) / (1 - wanted));
      if (factor < (strongest?.factor ?? 1)) strongest = { by: text, factor };
    }
  }
  return strongest;
}

function weighed(words: Word[], own: Set<string>): Statement {
  return statementOf(words, ({ kind, stem }) =>
    kind === 'subject' && !own.has(stem) ? FOREIGN_WEIGHT : WORD_WEIGHTS[kind],
  );
}

function sharesForeignWord(asked: Statement, line: Statement): boolean {
  return [...line].some(([stem, weight]) => weight === FOREIGN_WEIGHT && asked.has(stem));
}
