import { randomUUID } from 'node:crypto';
import type { ValidCall } from '../call/call.js';
import type { FollowedAttempt, HandlerRequest } from '../call/followed-attempt.js';
import { callStep, newStepCall } from '../pipelines/call-step.js';
import { answerWith, type InvocationAnswer, readInvocation } from './handler-steps.js';

/** An attempt at an ordinary call whose handler may use `ctx.invoke`. It lives in memory only. */
export class CallAttempt implements FollowedAttempt {
  readonly id = randomUUID();
  readonly isSent = false;
  readonly isCancelled = false;
  readonly patience = { absent: 2, silent: 1 };
  /** Whether one of its steps may have written. */
  hasWritten = false;
  private readonly deadline: number;
  private readonly counts = new Map<string, number>();
  private steps = 0;
  private signal?: AbortSignal;

  constructor(
    private readonly call: ValidCall,
    private readonly maxPayloadBytes: number,
  ) {
    this.deadline = Math.min(call.deadline, Date.now() + call.skill.contract.timeout_ms);
  }

  /** Made on first use, as most attempts are never followed. */
  get interrupted(): AbortSignal {
    return (this.signal ??= new AbortController().signal);
  }

  async answer(request: HandlerRequest): Promise<InvocationAnswer> {
    if (request.kind !== 'invoke') return {};
    const { call, maxPayloadBytes } = this;
    const step = readInvocation(call, request, { stepsSoFar: this.steps++, maxPayloadBytes });
    if ('error' in step) return answerWith(call, { error: step.error });

    const count = (this.counts.get(step.name) ?? 0) + 1;
    this.counts.set(step.name, count);
    const id = `${step.name}.${count}`;
    const { outcome, isWrite } = await callStep(newStepCall(call, { ...step, id }, this.deadline));
    if (isWrite && (outcome.ok || outcome.ran !== 'no')) this.hasWritten = true;
    return answerWith(
      call,
      outcome.ok ? { output: outcome.output.value } : { error: outcome.error },
    );
  }

  noteProgress(): void {
    // Only a job has progress.
  }

  noteRival(): void {
    // No other router knows of it.
  }
}
