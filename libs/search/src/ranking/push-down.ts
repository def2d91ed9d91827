import { type Searchable, type SkillText, textOf } from '../text/skill-text.js';
import { withoutProhibition } from '../text/when-lines.js';
import { subjectsOf, type Word, wordsOf } from '../text/words.js';
import type { Adjustment, Saying } from './lift.js';
import { likenessOf, type Statement, statementOf, WORD_WEIGHTS } from './likeness.js';

export interface Exclusions {
  skill: Searchable;
  /** Every subject that the skill says it is about. */
  own: string[];
  forbidden: Saying[];
}

/** In "Cancel my order", said of an order's status, it is the foreign word "cancel" that matters. */
const FOREIGN_WEIGHT = 2;
/** With no foreign word in common, a query must be nearly the line itself. */
const NEARLY_THE_SAME = 0.85;
/** The skill stays in the results, so that an explanation can say why it is last. */
const LOWEST_FACTOR = 0.05;

export function exclusionsOf(skill: Searchable, skillText: SkillText): Exclusions | undefined {
  const { forbidden } = skillText;
  if (forbidden.length === 0) return undefined;
  const own = [...subjectsOf(purposesIn(skillText).join('\n'))];
  return {
    skill,
    own,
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
    let wanted: number | undefined;
    for (const { text, statement } of exclusions.forbidden) {
      const forbidden = likenessTo(statement);
      if (forbidden < NEARLY_THE_SAME && !sharesForeignWord(asked, statement)) continue;
      wanted ??= Math.max(0, ...wantedBy(exclusions).map(likenessTo));
      if (forbidden <= wanted) continue;
      const factor = Math.max(LOWEST_FACTOR, (1 - forbidden) / (1 - wanted));
      if (factor < (strongest?.factor ?? 1)) strongest = { by: text, factor };
    }
  }
  return strongest;
}

/** Made anew, as few searches get this far and keeping them would double the size of the index. */
function wantedBy({ skill, own }: Exclusions): Statement[] {
  return purposesIn(textOf(skill)).map((text) => weighed(wordsOf(text), own));
}

function purposesIn({ fields: { parameters, ...purpose } }: SkillText): string[] {
  return Object.values(purpose).flat();
}

function weighed(words: Word[], own: string[]): Statement {
  return statementOf(words, ({ kind, stem }) =>
    kind === 'subject' && !own.includes(stem) ? FOREIGN_WEIGHT : WORD_WEIGHTS[kind],
  );
}

function sharesForeignWord(asked: Statement, line: Statement): boolean {
  return [...line].some(([stem, weight]) => weight === FOREIGN_WEIGHT && asked.has(stem));
}
