import { InFlightMap } from '#transport/in-flight';
import type { Answer, AnswerMessage, Question } from '../ipc/messages.js';
import { send } from './channel.js';

const waiting = new InFlightMap<number, (answer: Answer) => void>();
let asked = 0;

/**
 * Asks the executor something for the call with this id. A refusal is thrown as an error with its
 * `code`, `message` and `retryable`. A call that has ended is refused everything.
 */
export async function ask<Value>(id: number, question: Question): Promise<Value> {
  const number = asked++;
  const { value, error } = await new Promise<Answer>((resolve) => {
    waiting.set(number, resolve);
    send({ type: 'ask', id, number, question });
  });
  if (!error) return value as Value;
  const { code, message, retryable, retry_after_ms: retryAfterMs } = error;
  throw Object.assign(new Error(message), { code, retryable, retryAfterMs });
}

export function receiveAnswer(answer: AnswerMessage): void {
  waiting.get(answer.number)?.(answer);
  waiting.delete(answer.number);
}
