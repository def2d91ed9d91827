import { meshError, SkillbusError } from '#protocol';
import { attachmentsOf, type Run } from '#worker';
import type { Answer } from '../ipc/messages.js';
import type { Question } from '../ipc/questions.js';

/** Never rejects. The handler sees a `SkillbusError` as it is, and any other error only in its log. */
export async function answerQuestion(question: Question, run: Run | undefined): Promise<Answer> {
  if (!run) {
    const message = 'The call has ended. Await each use of ctx before the handler returns.';
    return { error: meshError('BAD_REQUEST', message) };
  }
  try {
    return { value: await valueFor(question, run) };
  } catch (error) {
    if (error instanceof SkillbusError) return { error: error.body };
    run.log({ level: 'error', message: `Could not answer "${question.kind}": ${String(error)}` });
    const message = 'The executor could not do this. The cause is in the log of the call.';
    return { error: meshError('UNAVAILABLE', message) };
  }
}

async function valueFor(question: Question, run: Run): Promise<unknown> {
  const { attempt } = run;
  switch (question.kind) {
    case 'attachments':
      return attachmentsOf(run)(question.operation, question.request as never);
    case 'checkpoint':
      return attempt?.checkpoint(question.json);
    case 'invoke':
      if (attempt) return attempt.invoke(question.skill, question.input_json);
      throw SkillbusError.of(
        'FORBIDDEN',
        `To call "${question.skill}" with ctx.invoke, list it under "dependencies" in the contract.`,
      );
  }
}
