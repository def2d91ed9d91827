import { Injectable } from '@nestjs/common';
import { callsOf, callStepsOf, traitsOf } from '#contract';
import { AccountStore, Catalog, type SkillVersion } from '#mesh-state';
import type { ValidCall } from '../call/call.js';
import type { Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import { beforeWork } from '../call/storage-wait.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { isWorking } from './account.js';
import { CallAccounts } from './call-accounts.js';

/** As deep as pipelines may nest. */
const MAX_DEPTH = 2;

/** Asks the end user to connect each account that the call is sure to need, before anything runs. */
@Injectable()
export class RequireConnection implements Stage<ValidCall> {
  constructor(
    private readonly accounts: CallAccounts,
    private readonly store: AccountStore,
    private readonly directory: SkillDirectory,
    private readonly catalog: Catalog,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const { contract } = call.skill;
    const mayNeedOne =
      contract.connection !== undefined ||
      (this.catalog.hasConnections && traitsOf(contract).composite);
    return mayNeedOne ? this.check(call, next) : next(call);
  }

  private async check(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    for (const skill of await this.skillsWithConnections(call, call.skill)) {
      const found = await this.accounts.find(call, skill);
      // The attempt reports that, as a failure of the skill.
      if (typeof found === 'string') continue;
      const reading = this.store.read(found.id);
      const entry = await beforeWork(
        call,
        reading,
        "The user's account could not be read in time.",
      );
      if (!isWorking(entry.account, found.connection)) {
        return this.accounts.connectionRequired(found, entry);
      }
    }
    return next(call);
  }

  /** The skill itself, or else those of the steps that are sure to run, and of their undos. */
  private async skillsWithConnections(
    call: ValidCall,
    skill: SkillVersion,
    depth = 0,
  ): Promise<SkillVersion[]> {
    if (skill.contract.connection !== undefined) return [skill];
    if (depth === MAX_DEPTH) return [];
    const certain = callStepsOf(skill.contract).filter(
      (step) => !step.if && !step.optional && !step.for_each,
    );
    const found = certain.flatMap(callsOf).map(async ({ skill: name, version }) => {
      // A step that cannot be called says so itself.
      const step = await this.directory.findVisible(call.key, name, version).catch(() => undefined);
      return step ? this.skillsWithConnections(call, step, depth + 1) : [];
    });
    return (await Promise.all(found)).flat();
  }
}
