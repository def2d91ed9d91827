import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Json, stringifyBigJson } from '#json';
import {
  allPages,
  type ControlOperation,
  keyIdOf,
  type ListedSkill,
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
  unwrap,
} from '#protocol';
import { Attachments } from './attachments/client.js';
import { clientConfig } from './config/index.js';
import type { Channel } from './delivery/channel.js';
import { deliver, policyFor } from './delivery/deliver.js';
import { HttpChannel } from './delivery/http-channel.js';
import { NatsChannel } from './delivery/nats-channel.js';
import { Invoker } from './invoker.js';
import { type JobAccess, JobHandle } from './jobs.js';
import type {
  ConnectOptions,
  InvokeOptions,
  Origin,
  SearchOptions,
  StartOptions,
} from './options.js';
import { pauseAfter } from './outages.js';
import type { Skills, TypedArguments, TypedOutput, UntypedName } from './skills.js';

type ListFilter = Omit<RequestOf<'list'>, 'limit' | 'after'>;

/** A framework takes a few turns of the event loop to pass a tool's result on. */
const HANDOVER_MS = 50;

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

export class Skillbus {
  readonly attachments = new Attachments(this);
  private readonly backgroundRequests = new Set<Promise<unknown>>();
  private readonly authorization: string;
  private readonly invoker: Invoker;

  /** Use `connect`. */
  constructor(
    private readonly channel: Channel,
    key: string,
    private readonly patienceMs: number,
    private readonly userToken?: string,
  ) {
    this.authorization = `Bearer ${key}`;
    this.invoker = new Invoker(this, {
      channel,
      patienceMs,
      headersFor: (origin) => this.headersFor(origin),
      finishBeforeClosing: (sending) => this.finishBeforeClosing(sending),
    });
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
    return (await this.invoker.invoke(name, json, options)) as Reply<Output>;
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
    const { reply } = await this.invoker.start(name, inputText(input), {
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

  private headersFor({ user, userToken = this.userToken, conversation }: Origin): RequestHeaders {
    return { authorization: this.authorization, user, userToken, conversation };
  }

  private finishBeforeClosing(sending: Promise<unknown>): void {
    this.backgroundRequests.add(sending);
    void sending.then(() => this.backgroundRequests.delete(sending));
  }
}
