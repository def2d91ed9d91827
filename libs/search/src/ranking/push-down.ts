import type { SkillText } from '../text/skill-text.js';
import { withoutProhibition } from '../text/when-lines.js';
import { subjectsOf, type Word, wordsOf } from '../text/words.js';

/** The weight of each of a sentence's stems. */
type Statement = Map<string, number>;

export interface Exclusions {
  /** Every subject that the skill says it is about. */
  own: Set<string>;
  wanted: Statement[];
  forbidden: { text: string; statement: Statement }[];
}

export interface PushDown {
  by: string;
  factor: number;
}

/** In "Cancel my order", said of an order's status, it is the foreign word "cancel" that matters. */
const WEIGHTS = { foreign: 2, subject: 1, hint: 0.5, filler: 0.25 };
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
    wanted: texts.map((text) => statementOf(wordsOf(text), own)),
    forbidden: forbidden.map((text) => ({
      text,
      statement: statementOf(wordsOf(withoutProhibition(text)), own),
    })),
  };
}

/** Applies when a passage is more like something that the skill is not for than anything it is for. */
export function pushDown(exclusions: Exclusions, passages: Word[][]): PushDown | undefined {
  let strongest: PushDown | undefined;
  for (const words of passages) {
    const asked = statementOf(words, exclusions.own);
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

function statementOf(words: Word[], own: Set<string>): Statement {
  const weightOf = ({ kind, stem }: Word): number =>
    WEIGHTS[kind === 'subject' && !own.has(stem) ? 'foreign' : kind];
  return new Map(words.map((word) => [word.stem, weightOf(word)]));
}

/** The cosine, from 0 to 1. */
function likenessOf(asked: Statement): (other: Statement) => number {
  const askedWeight = [...asked.values()].reduce((sum, weight) => sum + weight, 0);
  return (other) => {
    let [shared, otherWeight] = [0, 0];
    for (const [stem, weight] of other) {
      shared += Math.min(weight, asked.get(stem) ?? 0);
      otherWeight += weight;
    }
    return shared && shared / Math.sqrt(askedWeight * otherWeight);
  };
}

function sharesForeignWord(asked: Statement, line: Statement): boolean {
  return [...line].some(([stem, weight]) => weight === WEIGHTS.foreign && asked.has(stem));
}
