import type { SkillText } from '../text/skill-text.js';
import { type Word, wordsOf } from '../text/words.js';
import { likenessOf, type Statement, statementOf } from './likeness.js';

export interface Saying {
  text: string;
  statement: Statement;
}

/** The line of a contract that changed a skill's evidence, and what that was multiplied by. */
export interface Adjustment {
  by: string;
  factor: number;
}

const ALIKE = 0.7;
const HIGHEST_FACTOR = 1.6;

export function sayingsOf({ fields }: SkillText): Saying[] {
  return fields.examples.map((text) => ({ text, statement: statementOf(wordsOf(text)) }));
}

/** A query that all but repeats an example is for that skill, however common its words are. */
export function liftFor(query: Word[]): (sayings: Saying[]) => Adjustment | undefined {
  const likenessTo = likenessOf(statementOf(query));
  return (sayings) => {
    let strongest: Adjustment | undefined;
    for (const { text, statement } of sayings) {
      const factor = 1 + ((HIGHEST_FACTOR - 1) * (likenessTo(statement) - ALIKE)) / (1 - ALIKE);
      if (factor > (strongest?.factor ?? 1)) strongest = { by: text, factor };
    }
    return strongest;
  };
}
