import { createHash, randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { InvokeOptions, Skillbus } from '#client';
import { localFailure } from '#delivery';
import { isWrapped, WRAPPER } from '#formats';
import { canonicalJson, parseJson } from '#json';
import { ANY_APPROVAL, type Reply, type SkillDescription } from '#protocol';
import { unwrapped } from './arguments.js';
import { outcomeOf, type ToolOutcome } from './outcome.js';

/** Limits the skills to fewer than the key allows. */
export interface Scope {
  names?: string[];
  domain?: string;
}

const MAX_OPEN_WRITES = 100;
const REPEATED = 'That is the outcome of your earlier call. It did not run again.';

/** Calls skills with a tool's arguments, and holds each call to the contract that the model was shown. */
export class SkillCaller {
  private readonly shown = new Map<string, SkillDescription>();
  /** A model cannot resend an idempotency key, so its repeat of an unsettled write gets the same one. */
  private readonly openWrites = new LRUCache<string, string>({ max: MAX_OPEN_WRITES });

  constructor(
    private readonly client: Skillbus,
    readonly scope: Scope,
  ) {}

  async list(): Promise<SkillDescription[]> {
    const listed = await this.client.list({ ...this.scope, contracts: true });
    return listed.flatMap(({ contract }) => contract ?? []);
  }

  show(skills: SkillDescription[]): void {
    for (const skill of skills) this.shown.set(skill.name, skill);
  }

  includes({ name, domain }: { name: string; domain: string }): boolean {
    return (this.scope.names?.includes(name) ?? true) && (this.scope.domain ?? domain) === domain;
  }

  async describe(name: string): Promise<Reply<SkillDescription>> {
    const reply = await this.client.send('describe', { name });
    const isOutside = reply.ok
      ? !this.includes(reply.output)
      : this.isScoped && reply.error.code === 'SKILL_NOT_FOUND';
    if (!isOutside) return reply;
    return localFailure(
      'SKILL_NOT_FOUND',
      'No skill of that name is offered here. Use one that is.',
    );
  }

  async call(name: string, json: string, options: InvokeOptions): Promise<ToolOutcome> {
    const shown = this.shown.get(name);
    if (shown) return this.invoke(shown, json, { fingerprint: shown.fingerprint, ...options });
    const described = await this.describe(name);
    if (described.ok) return this.invoke(described.output, json, options);
    if (this.isScoped || described.error.retryable) return outcomeOf(described, json);
    // The refusal is left to the call path, so that the attempt is on the record.
    return outcomeOf(await this.client.invokeWithJson(name, json, options), json);
  }

  private get isScoped(): boolean {
    return this.scope.names !== undefined || this.scope.domain !== undefined;
  }

  private async invoke(
    skill: SkillDescription,
    json: string,
    options: InvokeOptions,
  ): Promise<ToolOutcome> {
    const input = (isWrapped(skill.input_schema) ? unwrapped(json, WRAPPER) : undefined) ?? json;
    const identity = identityOf(skill.name, input, options.user);
    const earlierKey = this.openWrites.get(identity);
    const idempotencyKey = options.idempotencyKey ?? earlierKey ?? randomUUID();
    const reply = await this.client.invokeWithJson(skill.name, input, {
      approvalId: ANY_APPROVAL,
      ...options,
      idempotencyKey,
    });

    const isOpen = skill.effect === 'write' && !reply.ok && !reply.meta.settled;
    this.openWrites.set(identity, isOpen ? idempotencyKey : undefined);
    if (!reply.ok && reply.error.contract) this.shown.delete(skill.name);
    const outcome = outcomeOf(reply, json, skill);
    return earlierKey && reply.meta.repeat_of
      ? { ...outcome, text: `${outcome.text}\n${REPEATED}` }
      : outcome;
  }
}

function identityOf(name: string, json: string, user: string | undefined): string {
  const parsed = parseJson(json);
  const call = canonicalJson([name, user ?? null, parsed.ok ? parsed.value : json]);
  return createHash('sha256').update(call).digest('hex');
}
