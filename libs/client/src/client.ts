import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSpanContextValid, trace } from '@opentelemetry/api';
import { LRUCache } from 'lru-cache';
import { type Json, stringifyBigJson } from '#json';
import {
  allPages,
  type ControlOperation,
  keyIdOf,
  type ListedSkill,
  namedApprovalIn,
  type OutputOf,
  type Receipt,
  type Reply,
  type RequestHeaders,
  type RequestOf,
  runningJobIn,
  type SearchResult,
  SkillbusError,
  type SkillDescription,
  type SkillList,
  type SkillSummary,
  traceparentOf,
  unwrap,
} from '#protocol';
import { type ApprovalOptions, asksForNext, seekDecision } from './approvals.js';
import { Attachments } from './attachments/client.js';
import { clientConfig } from './config/index.js';
import type { Channel } from './delivery/channel.js';
import { deliver, policyFor } from './delivery/deliver.js';
import { HttpChannel } from './delivery/http-channel.js';
import { NatsChannel } from './delivery/nats-channel.js';
import type { JobWaitOptions } from './job-wait.js';
import { type JobAccess, JobHandle, replyOf } from './jobs.js';
import { pauseAfter } from './outages.js';
import type { Skills, TypedArguments, TypedOutput, UntypedName } from './skills.js';

export interface ConnectOptions {
  /** `nats://…` (several may be joined by commas) or `http://…`. Default: `SKILLBUS_URL`. */
  url?: string;
  /** Default: `SKILLBUS_KEY`. */
  key?: string;
  /** For a program that serves one person: sent with every request. Default: `SKILLBUS_USER_TOKEN`. */
  userToken?: string;
  /** How long a request waits for a mesh that cannot be reached, as during a restart. Default: 2 s. */
  patienceMs?: number;
}

export interface InvokeOptions extends ApprovalOptions, JobWaitOptions {
  /** The end user. The agent's host sets it, never the model. */
  user?: string;
  /** The end user's own token from your identity provider, in place of `user`. The mesh verifies it. */
  userToken?: string;
  /** Your id for the conversation, by which the audit trail can be searched. */
  conversation?: string;
  /** A semver range or an exact version. */
  version?: string;
  /** The fingerprint of the contract that the agent last read. */
  fingerprint?: string;
  /** Give your own to make a write safe across restarts of your program, too. */
  idempotencyKey?: string;
  /** An approval that has been granted for exactly this call. */
  approvalId?: string;
  /**
   * Default: the time that the skill's contract allows. Waiting for a person before the call does
   * not count. For a job it ends only the wait, as `waitMs` does.
   */
  timeoutMs?: number;
  /** Default: your program's active OpenTelemetry span, if it has one. */
  traceparent?: string;
  /** Cancels the call. A read or a job is stopped, and any other write that has begun goes on. */
  signal?: AbortSignal;
  /** Lets a job go on when `signal` aborts, as it should if only a connection was lost. */
  keepJob?: boolean;
  /** For `calls.cancel` from elsewhere. It must be new for each call. */
  callId?: string;
  /** Set for a call that a model asked for. The mesh then recognises a repeated write by its input. */
  toolCallId?: string;
}

/** On whose behalf a request is made. */
export type Origin = Pick<InvokeOptions, 'user' | 'userToken' | 'conversation'>;

export type StartOptions = Omit<InvokeOptions, 'waitMs' | 'onProgress'>;

export type SearchOptions = Omit<RequestOf<'search'>, 'query'> & Origin;

type ListFilter = Omit<RequestOf<'list'>, 'limit' | 'after'>;

/** A framework takes a few turns of the event loop to pass a tool's result on. */
const HANDOVER_MS = 50;

/** How long a cancelled job has to stop and undo its steps before its caller is answered anyway. */
const JOB_STOP_MS = 5000;

/** Connects to a mesh. Throws a `SkillbusError` if the settings are wrong or NATS is unreachable. */
export async function connect(options: ConnectOptions = {}): Promise<Skillbus> {
  const { url, key, userToken } = clientConfig(options);
  const keyId = keyIdOf(key);
  if (keyId === undefined) {
    const cause = key ? 'The key does not read sb_<id>_<secret>' : 'No key was given';
    throw SkillbusError.of('UNAUTHENTICATED', `${cause}. Set SKILLBUS_KEY to a key of this mesh.`);
  }
  return new Skillbus(
    await openChannel(url, key, keyId),
    key,
    options.patienceMs ?? 2000,
    userToken,
  );
}

async function openChannel(url: string, key: string, keyId: string): Promise<Channel> {
  if (/^https?:\/\/./.test(url)) return new HttpChannel(url);
  if (!/^(nats|tls):\/\/./.test(url)) {
    throw SkillbusError.of('BAD_REQUEST', 'SKILLBUS_URL must start with nats:// or http://.');
  }
  return NatsChannel.open(url, key, keyId);
}

/** A number beyond the safe integers is written as the float that it is, so no id field takes it. */
function inputText(input: unknown): string {
  return stringifyBigJson(input, (value) => value.toExponential());
}

/** Only a caller that just waits for a job's end can do without its id at first. */
function firstWaitOf(options: InvokeOptions): string | undefined {
  const { waitMs, waitForOperatorMs, onProgress, onWait, confirm, signal } = options;
  const reason = waitMs ?? waitForOperatorMs ?? onProgress ?? onWait ?? confirm ?? signal;
  return reason === undefined ? undefined : '0';
}

function activeTraceparent(): string | undefined {
  const active = trace.getActiveSpan()?.spanContext();
  return active && isSpanContextValid(active) ? traceparentOf(active) : undefined;
}

export class Skillbus {
  readonly attachments = new Attachments(this);
  /** Bounded by size, as `max` would reserve all its room in each client that the gateway makes. */
  private readonly knownReads = new LRUCache<string, boolean>({
    maxSize: 10_000,
    sizeCalculation: () => 1,
  });
  private readonly backgroundRequests = new Set<Promise<unknown>>();
  private readonly authorization: string;

  /** Use `connect`. */
  constructor(
    private readonly channel: Channel,
    key: string,
    private readonly patienceMs: number,
    private readonly userToken?: string,
  ) {
    this.authorization = `Bearer ${key}`;
  }

  /**
   * Calls a skill. A failure is a reply, not an exception, as it is written for the model to read.
   * Every call carries an idempotency key, so a lost one can be sent again. A job is followed to its end.
   */
  invoke<Name extends keyof Skills>(
    name: Name,
    ...rest: TypedArguments<Skills[Name], InvokeOptions>
  ): Promise<Reply<TypedOutput<Skills[Name]>>>;
  invoke<Output = Json, Name extends string = string>(
    name: UntypedName<Name>,
    input?: unknown,
    options?: InvokeOptions,
  ): Promise<Reply<Output>>;
  invoke(name: string, input: unknown = {}, options: InvokeOptions = {}): Promise<Reply<unknown>> {
    return this.invokeWithJson(name, inputText(input), options);
  }

  /** Like `invoke`, for input that is JSON text already, as a model's tool call is. */
  async invokeWithJson<Output = Json>(
    name: string,
    json: string,
    options: InvokeOptions = {},
  ): Promise<Reply<Output>> {
    const { reply, sentAt } = await this.callWithApprovals(name, json, options);
    const job = runningJobIn(reply);
    return (job ? await this.follow(job.id, reply, sentAt, options) : reply) as Reply<Output>;
  }

  /** Starts a job without waiting for it. Throws a `SkillbusError` if the call is refused. */
  start<Name extends keyof Skills>(
    name: Name,
    ...rest: TypedArguments<Skills[Name], StartOptions>
  ): Promise<JobHandle<TypedOutput<Skills[Name]>>>;
  start<Output = Json, Name extends string = string>(
    name: UntypedName<Name>,
    input?: unknown,
    options?: StartOptions,
  ): Promise<JobHandle<Output>>;
  async start(
    name: string,
    input: unknown = {},
    options: StartOptions = {},
  ): Promise<JobHandle<unknown>> {
    const { reply } = await this.callWithApprovals(name, inputText(input), {
      ...options,
      waitMs: 0,
    });
    const id = runningJobIn(reply)?.id ?? reply.meta.job_id;
    if (id === undefined) unwrap(reply);
    return this.job(id ?? reply.meta.request_id, options, { known: reply });
  }

  /** A job that was started earlier, by this program or another. */
  job<Output = Json>(id: string, origin: Origin = {}, access?: JobAccess): JobHandle<Output> {
    return new JobHandle((name, request) => this.send(name, request, origin), id, access);
  }

  /** Any other operation, answered in its envelope. */
  async send<Name extends ControlOperation>(
    operation: Name,
    request: RequestOf<Name>,
    origin: Origin = {},
  ): Promise<Reply<OutputOf<Name>>> {
    const headers = this.headersFor(origin);
    const reply = await deliver(
      this.channel,
      { address: operation, headers, body: JSON.stringify(request) },
      policyFor(operation, this.patienceMs),
    );
    return reply as Reply<OutputOf<Name>>;
  }

  /** The output of an operation; throws a `SkillbusError` if it fails. */
  async request<Name extends ControlOperation>(
    operation: Name,
    request: RequestOf<Name>,
  ): Promise<OutputOf<Name>> {
    return unwrap(await this.send(operation, request));
  }

  /** Every skill that this key may see, from all pages. */
  async list(filter: ListFilter = {}): Promise<ListedSkill[]> {
    return (await this.listPages(filter)).flatMap(({ skills }) => skills);
  }

  /** The same, page by page. If their `catalog_fingerprint`s differ, the list changed meanwhile. */
  listPages(filter: ListFilter = {}): Promise<SkillList[]> {
    return allPages((after) => this.request('list', { ...filter, after, limit: 1000 }));
  }

  /** The skills that this key may see: now, and again after each change. It retries during outages. */
  async *watch({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<SkillSummary[]> {
    const aborted = signal ? [once(signal, 'abort').then(() => undefined)] : [];
    let after: string | undefined;
    while (!signal?.aborted) {
      try {
        const update = await Promise.race([this.request('catalog.follow', { after }), ...aborted]);
        if (update?.changed) yield await this.list();
        after = update?.after;
      } catch (error) {
        if ((await Promise.race([pauseAfter(error), ...aborted])) === false) throw error;
      }
    }
  }

  /** The few skills that fit a request, and whether to call the first or to ask the user. */
  async search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { limit, domain, explain } = options;
    return unwrap(await this.send('search', { query, limit, domain, explain }, options));
  }

  describe(name: string, version?: string): Promise<SkillDescription> {
    return this.request('describe', { name, version });
  }

  /** What really happened in a call. Throws `NOT_FOUND` if this key made no such call. */
  async receipt(requestId: string, origin?: Origin): Promise<Receipt> {
    return unwrap(await this.send('receipt', { request_id: requestId }, origin));
  }

  /**
   * Tells the mesh that the model has received the answer with this `meta.ack_id`. Nothing is sent
   * if the signal aborts before the host has had time to take the answer. Only `close` waits for it.
   */
  acknowledge(ack_id: string, signal?: AbortSignal): void {
    const send = (): Promise<unknown> => this.send('calls.acknowledge', { ack_id });
    this.finishBeforeClosing(
      signal ? sleep(HANDOVER_MS, undefined, { signal }).then(send, () => undefined) : send(),
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.backgroundRequests);
    await this.channel.close();
  }

  /** Calls, and calls again after each person's decision. `sentAt` is the time of the last call. */
  private async callWithApprovals(
    name: string,
    json: string,
    options: InvokeOptions,
  ): Promise<{ reply: Reply<unknown>; sentAt: number }> {
    const idempotencyKey = options.idempotencyKey ?? randomUUID();
    const send = async (sent: InvokeOptions) => ({
      sentAt: Date.now(),
      reply: await this.call(name, json, idempotencyKey, sent),
    });
    let last = await send(options);
    while (!last.reply.ok) {
      const decided = await seekDecision(this, last.reply.error, options);
      if (!decided) break;
      last = await send({ ...options, approvalId: decided.id });
      if (!asksForNext(last.reply, decided)) break;
    }
    return last;
  }

  private async follow(
    id: string,
    known: Reply<unknown>,
    sentAt: number,
    options: InvokeOptions,
  ): Promise<Reply<unknown>> {
    const { timeoutMs = Infinity, waitMs = Infinity, signal, keepJob, onProgress } = options;
    const timeLeft = sentAt + Math.min(timeoutMs, waitMs) - Date.now();
    const reply = await this.job(id, options, { known }).wait({ ...options, waitMs: timeLeft });
    const job = runningJobIn(reply);
    if (!job || !signal?.aborted || keepJob) return reply;

    const cancelled = await this.send('jobs.cancel', { id }, options);
    if (!cancelled.ok) return { ...cancelled, error: { ...cancelled.error, job } };
    const stopping = this.job(id, options, { known: replyOf(cancelled.output) });
    return stopping.wait({ waitMs: JOB_STOP_MS, onProgress });
  }

  private async call(
    name: string,
    json: string,
    idempotencyKey: string,
    options: InvokeOptions,
  ): Promise<Reply<unknown>> {
    const { timeoutMs, version, approvalId, toolCallId, signal } = options;
    const target = version === undefined ? name : `${name}@${version}`;
    const mayWrite = !this.knownReads.get(target);
    const isModelsWrite = toolCallId !== undefined && mayWrite;
    const callId = options.callId ?? (signal || isModelsWrite ? randomUUID() : undefined);
    const headers: RequestHeaders = {
      ...this.headersFor(options),
      version,
      fingerprint: options.fingerprint,
      idempotencyKey,
      toolCallId,
      callId,
      approvalId,
      waitMs: firstWaitOf(options),
      traceparent: options.traceparent ?? activeTraceparent(),
    };

    const cancel = (): void => {
      const job = signal?.aborted && !options.keepJob ? true : undefined;
      if (callId) this.finishBeforeClosing(this.send('calls.cancel', { call_id: callId, job }));
    };
    signal?.addEventListener('abort', cancel);
    const reply = await deliver(
      this.channel,
      { address: `invoke.${name}`, headers, body: json },
      { timeoutMs, repeatable: true, mayWrite, patienceMs: this.patienceMs, signal },
    );
    signal?.removeEventListener('abort', cancel);
    // A lost copy may wait in a paused router. It must not start once the model's repeat has run.
    const isLost =
      !reply.ok && reply.error.code === 'OUTCOME_UNKNOWN' && !reply.meta.idempotency_key;
    if (isModelsWrite && isLost) cancel();

    if (reply.meta.effect) this.knownReads.set(target, reply.meta.effect === 'read');
    if (!this.knownReads.get(target)) reply.meta.idempotency_key ??= idempotencyKey;
    if (namedApprovalIn(headers)) reply.meta.approval_id = approvalId;
    return reply;
  }

  private headersFor({ user, userToken = this.userToken, conversation }: Origin): RequestHeaders {
    return { authorization: this.authorization, user, userToken, conversation };
  }

  private finishBeforeClosing(sending: Promise<unknown>): void {
    this.backgroundRequests.add(sending);
    void sending.then(() => this.backgroundRequests.delete(sending));
  }
}
