import { Injectable } from '@nestjs/common';
import { callsOf, callStepsOf, type Contract, traitsOf } from '#contract';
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
    const { contract, mayInvoke } = call.skill;
    const mayNeedOne =
      contract.connection !== undefined ||
      (this.catalog.hasConnections && (mayInvoke || traitsOf(contract).composite));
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

  /** The skill itself if it has a connection, and any such skill that it is expected to call. */
  private async skillsWithConnections(
    call: ValidCall,
    skill: SkillVersion,
    depth = 0,
  ): Promise<SkillVersion[]> {
    const own = skill.contract.connection === undefined ? [] : [skill];
    if (depth === MAX_DEPTH) return own;
    const found = expectedCallsOf(skill.contract).map(async ({ skill: name, version }) => {
      // A skill that cannot be called says so itself.
      const callee = await this.directory
        .findVisible(call.key, name, version)
        .catch(() => undefined);
      return callee ? this.skillsWithConnections(call, callee, depth + 1) : [];
    });
    return [own, ...(await Promise.all(found))].flat();
  }
}

/**
 * The steps that are sure to run, with their undos. All of a handler's dependencies count, as it
 * could not be relied on to pass a link on to its user.
 */
function expectedCallsOf(contract: Contract): { skill: string; version?: string }[] {
  if (traitsOf(contract).hasCode) return contract.dependencies.map((skill) => ({ skill }));
  return callStepsOf(contract)
    .filter((step) => !step.if && !step.optional && !step.for_each)
    .flatMap(callsOf);
}
