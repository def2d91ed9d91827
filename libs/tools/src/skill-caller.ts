import { createHash, randomUUID } from 'node:crypto';
import type { InvokeOptions, Skillbus } from '#client';
import { localFailure } from '#client/delivery';
import {
  ANY_APPROVAL,
  type ListedSkill,
  OWN_APPROVAL,
  type Reply,
  type SkillDescription,
} from '#protocol';
import { isWrapped, WRAPPER } from '#tool-formats';
import { unwrapped } from './arguments.js';
import { outcomeOf, type ToolOutcome } from './outcome.js';

/** Limits the skills to fewer than the key allows. */
export interface Scope {
  names?: string[];
  domain?: string;
}

export interface CallOptions extends InvokeOptions {
  /**
   * Whether to tell the mesh that a write's answer has reached the model. Default: true. Pass false
   * if it has further to go, and give `reply.meta.ack_id` to the client's `acknowledge` when it is there.
   */
  acknowledge?: boolean;
}

/** Calls skills with a tool's arguments, and holds each call to the contract that the model was shown. */
export class SkillCaller {
  private readonly shown = new Map<string, SkillDescription>();
  private readonly warned = new Set<string>();

  constructor(
    protected readonly client: Skillbus,
    readonly scope: Scope,
    private readonly onWarning: (message: string) => void,
  ) {}

  async list(): Promise<SkillDescription[]> {
    const listed = await this.fetchList();
    for (const warning of gapsIn(this.scope, listed)) this.warnOnce(warning);
    return listed.flatMap(({ contract }) => contract ?? []);
  }

  /** Whether any of the skills runs as a job. */
  async hasJobs(): Promise<boolean> {
    const { skills } = await this.client.request('list', { ...this.scope, mode: 'job', limit: 1 });
    return skills.length > 0;
  }

  async takesAttachments(): Promise<boolean> {
    const filter = { ...this.scope, takes_attachments: true, limit: 1 } as const;
    return (await this.client.request('list', filter)).skills.length > 0;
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

  async call(name: string, json: string, options: CallOptions): Promise<ToolOutcome> {
    const shown = this.shown.get(name);
    if (shown) return this.invoke(shown, json, { fingerprint: shown.fingerprint, ...options });
    const described = await this.describe(name);
    if (described.ok) return this.invoke(described.output, json, options);
    if (this.isScoped || described.error.retryable) return outcomeOf(described, json);
    // The refusal is left to the call path, so that the attempt is on the record.
    return outcomeOf(await this.send(name, json, options), json);
  }

  /** Tells the mesh that the model has this reply, unless the host will do so itself. */
  acknowledged(reply: Reply, { acknowledge = true, signal }: CallOptions): Reply {
    const { ack_id } = reply.meta;
    // Not awaited: a host that aborted during that wait would drop an answer that counts as delivered.
    if (ack_id && acknowledge) this.client.acknowledge(ack_id, signal);
    return reply;
  }

  warnOnce(message: string): void {
    if (!this.warned.has(message)) this.onWarning(message);
    this.warned.add(message);
  }

  protected get isScoped(): boolean {
    return this.scope.names !== undefined || this.scope.domain !== undefined;
  }

  protected fetchList(): Promise<ListedSkill[]> {
    return this.client.list({ ...this.scope, contracts: true });
  }

  protected async send(name: string, input: string, options: CallOptions): Promise<Reply> {
    const { confirm, idempotencyKey } = options;
    const reply = await this.client.invokeWithJson(name, input, {
      approvalId: confirm ? OWN_APPROVAL : ANY_APPROVAL,
      ...options,
      // A host that chooses a key has said which write this is.
      toolCallId: idempotencyKey === undefined ? asHeader(options.toolCallId) : undefined,
    });
    return this.acknowledged(reply, options);
  }

  private async invoke(
    skill: SkillDescription,
    json: string,
    options: CallOptions,
  ): Promise<ToolOutcome> {
    const input = (isWrapped(skill.input_schema) ? unwrapped(json, WRAPPER) : undefined) ?? json;
    const reply = await this.send(skill.name, input, options);
    if (!reply.ok && reply.error.contract) this.shown.delete(skill.name);
    return outcomeOf(reply, json, skill);
  }
}

function gapsIn({ names, domain }: Scope, listed: { name: string }[]): string[] {
  const offered = new Set(listed.map(({ name }) => name));
  const where = domain === undefined ? '' : ` in the domain ${JSON.stringify(domain)}`;
  const cure = "Check the spelling, and the key's permissions.";
  if (!names) return where && offered.size === 0 ? [`This key sees no skill${where}. ${cure}`] : [];
  return names
    .filter((name) => !offered.has(name))
    .map((name) => `This key sees no skill named ${JSON.stringify(name)}${where}. ${cure}`);
}

/** Some providers give a call no id, and some give one that is too long for a header. */
function asHeader(toolCallId: string | undefined): string {
  return toolCallId ? createHash('sha256').update(toolCallId).digest('hex') : randomUUID();
}
