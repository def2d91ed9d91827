import type { Type } from '@nestjs/common';
import type { Call, ParsedCall, ResolvedCall, ValidCall } from '../call/call.js';
import { asRefusal, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';

/** The kinds of call, and what is known of each before its first stage. */
interface Calls {
  request: Call;
  nested: ParsedCall;
  replay: ResolvedCall;
  job: ValidCall;
}

/** A call may skip a stage only if it already has whatever that stage would add. */
type MaySkip<Input, Passed> = {
  [Kind in keyof Calls]: Calls[Kind] & Input extends Passed ? Kind : never;
}[keyof Calls];

/** A list of stage classes, in which the compiler checks that each stage is given what it needs. */
export class StageList<Input = Call> {
  constructor(private readonly listed: { type: Type; skip: (keyof Calls)[] }[] = []) {}

  get classes(): Type[] {
    return this.listed.map(({ type }) => type);
  }

  through<Passed>(
    type: Type<Stage<Input, Passed>>,
    { skip = [] }: { skip?: MaySkip<Input, Passed>[] } = {},
  ): StageList<Passed> {
    return new StageList([...this.listed, { type, skip }]);
  }

  after(stage: Type): StageList<Input> {
    return new StageList(this.listed.slice(this.classes.indexOf(stage) + 1));
  }

  only(...stages: Type[]): StageList<Input> {
    return new StageList(this.listed.filter(({ type }) => stages.includes(type)));
  }

  without(...stages: Type[]): StageList<Input> {
    return new StageList(this.listed.filter(({ type }) => !stages.includes(type)));
  }

  /** Chains the stages' instances once, so that a skipped stage costs a call nothing. */
  chain<Kind extends keyof Calls>(
    kind: Kind,
    instances: Stage<unknown>[],
    last: Handler<Input>,
  ): Handler<Calls[Kind]> {
    const stages = this.listed
      .filter(({ skip }) => !skip.includes(kind))
      .flatMap(({ type }) => instances.filter((instance) => instance.constructor === type));
    return stages.reduceRight(
      (next, stage) => (call) => run(stage, call, next),
      last as Handler<unknown>,
    );
  }
}

/** The last promise that `run` made. A stage that only hands it back needs no `catch` of its own. */
let caught: Promise<Outcome> | undefined;

function run(stage: Stage<unknown>, call: unknown, next: Handler<unknown>): Promise<Outcome> {
  try {
    const outcome = stage.handle(call, next);
    if (outcome !== caught) caught = Promise.resolve(outcome).catch(asRefusal);
    return caught;
  } catch (error) {
    return Promise.resolve(error).then(asRefusal);
  }
}
