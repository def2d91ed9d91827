import { Injectable } from '@nestjs/common';
import { shorten } from '#contract';
import { isJsonObject } from '#json';
import { Catalog } from '#mesh-state';
import { fateOf, type GuardInput, takesField } from '#protocol';
import { callChainOf, newNestedCall, type ValidCall } from '../call/call.js';
import { type Failed, type Outcome, refusal } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

const MAX_REASON_LENGTH = 500;

/** Asks the domain's guard skill first. The call goes on only if the guard itself allows it. */
@Injectable()
export class Guard implements Stage<ValidCall> {
  constructor(private readonly catalog: Catalog) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const guard = this.catalog.domain(call.skill.contract.domain)?.guard;
    return guard === undefined || isPartOfGuard(call) ? next(call) : this.ask(guard, call, next);
  }

  private async ask(guard: string, call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const input = guardInputOf(call);
    const contract = this.catalog.offered(guard)?.contract;
    if (call.person && contract && takesField(contract, 'user_verified'))
      input.user_verified = true;
    return refusalIn(await callGuard(call, guard, input), call.name) ?? next(call);
  }
}

/** An admin chose the guard, so it runs whatever the caller's permissions and domains are. */
function callGuard(call: ValidCall, guard: string, input: GuardInput): Promise<Outcome> {
  // The guard is shown the other fields as they are, and they may repeat a sensitive value.
  call.mask.add(call.skill.redactInput(call.input).hidden);
  return call.runNested({
    ...newNestedCall({ call, role: 'guard' }, guard, { ...input }),
    key: { ...call.key, permissions: ['*'], calls_in: ['*'] },
  });
}

/** A guard's own calls are not guarded, as the guard may be in the domain that it guards. */
function isPartOfGuard(call: ValidCall): boolean {
  return callChainOf(call).some(({ parent }) => parent?.role === 'guard');
}

function guardInputOf({ skill, key, user, input, replayOf }: ValidCall): GuardInput {
  const { name, version, effect } = skill.contract;
  return {
    skill: name,
    version,
    effect,
    caller: (replayOf?.caller ?? key.caller).name,
    ...(user !== undefined && { user }),
    input: skill.redactInput(input).value,
  };
}

function refusalIn(answer: Outcome, name: string): Failed | undefined {
  const refused = (reason: unknown): Failed => {
    const why = typeof reason === 'string' ? `: ${shorten(reason, MAX_REASON_LENGTH)}` : '.';
    return refusal('FORBIDDEN', `This call to ${name} is not allowed${why}`);
  };
  if (!answer.ok && answer.error.connect_url) return answer;
  if (!answer.ok && fateOf(answer.error) === 'answered') return refused(answer.error.message);

  // A fallback's answer could allow what the guard may since have forbidden.
  const value = answer.ok && !answer.fallback ? answer.output.value : undefined;
  const output = isJsonObject(value) ? value : {};
  if (output.allow === true) return undefined;
  if (output.allow === false) return refused(output.reason);
  return refusal(
    'UNAVAILABLE',
    `The guard that must allow ${name} gave no verdict, so nothing ran. Try again shortly. ` +
      'An operator finds the cause in the audit trail, under this request id.',
  );
}
