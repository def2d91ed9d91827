import { SkillbusError } from '#protocol';
import type { Outcome } from './outcome.js';

export type Handler<Input> = (call: Input) => Promise<Outcome>;

/** A stage answers the call itself, or passes it on and may then change the outcome. */
export interface Stage<Input, Passed = Input> {
  handle(call: Input, next: Handler<Passed>): Outcome | Promise<Outcome>;
}

/** Stacks stages so that the compiler checks that each is given what it needs. */
export class Stack<Input, Passed> {
  private constructor(private readonly wrap: (inner: Handler<Passed>) => Handler<Input>) {}

  static of<Input>(): Stack<Input, Input> {
    return new Stack<Input, Input>((inner) => inner);
  }

  through<Next>(stage: Stage<Passed, Next>): Stack<Input, Next> {
    return new Stack<Input, Next>((inner) => this.wrap((call) => run(stage, call, inner)));
  }

  to(last: Handler<Passed>): Handler<Input> {
    return this.wrap(last);
  }
}

/** A stage may refuse a call by throwing, which lets it share its checks with other operations. */
async function run<Input, Passed>(
  stage: Stage<Input, Passed>,
  call: Input,
  next: Handler<Passed>,
): Promise<Outcome> {
  try {
    return await stage.handle(call, next);
  } catch (error) {
    if (!(error instanceof SkillbusError)) throw error;
    return { ok: false, error: error.body, ran: 'no', remedy: 'none' };
  }
}
