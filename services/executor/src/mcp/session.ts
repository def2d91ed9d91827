import { type Connection, pinOf, type Tool } from '#mcp-client';

/** Not every server announces a change, so its tools are asked for again. */
const LIST_MAX_AGE_MS = 1000;
const LIST_TIMEOUT_MS = 10_000;
/** A server that fails as it starts is not started again for each call. */
const RESTART_PAUSE_MS = 1000;

export interface ListedTool {
  tool: Tool;
  pin: string;
}

/** One connection to a server. */
export class Session {
  private readonly ended = new AbortController();
  readonly connection: Promise<Connection>;
  private listing?: { tools: Promise<Map<string, ListedTool>>; staleAt: number };
  private replaceableAt = Infinity;
  private activeCalls = 0;
  private lastUsedAt = Date.now();
  private hasFailed = false;
  /** Whether the server has ever answered. */
  hasWorked = false;
  /** Sent with each request. A user's token changes within a session. */
  headers: Record<string, string> = {};

  constructor(connect: (session: Session, hooks: SessionHooks) => Promise<Connection>) {
    this.connection = connect(this, {
      signal: this.ended.signal,
      onToolsChanged: () => (this.listing = undefined),
      onClose: () => this.retire(),
    });
    this.connection.catch(() => this.retire());
  }

  get isReplaceable(): boolean {
    return Date.now() >= this.replaceableAt;
  }

  get isRetired(): boolean {
    return this.replaceableAt < Infinity;
  }

  /** Unset while a call is in flight. */
  get idleSince(): number | undefined {
    return this.activeCalls === 0 ? this.lastUsedAt : undefined;
  }

  /** A retired session stays open until all such work has ended. */
  async use<Result>(work: () => Promise<Result>): Promise<Result> {
    this.activeCalls += 1;
    try {
      return await work();
    } finally {
      this.activeCalls -= 1;
      this.lastUsedAt = Date.now();
      if (this.isRetired) this.retire();
    }
  }

  tools(): Promise<Map<string, ListedTool>> {
    if (this.listing && Date.now() < this.listing.staleAt) return this.listing.tools;
    const listing = { tools: this.list(), staleAt: Infinity };
    listing.tools.then(
      () => (listing.staleAt = Date.now() + LIST_MAX_AGE_MS),
      () => this.retire(),
    );
    this.listing = listing;
    return listing.tools;
  }

  /** Each call in flight reports a broken connection, though that is one fault. */
  fail(): { isFirst: boolean } {
    const isFirst = !this.hasFailed;
    this.hasFailed = true;
    this.retire();
    return { isFirst };
  }

  retire(pause = this.hasWorked ? 0 : RESTART_PAUSE_MS): void {
    this.replaceableAt = Math.min(this.replaceableAt, Date.now() + pause);
    if (this.activeCalls === 0) void this.close();
  }

  async close(): Promise<void> {
    if (this.ended.signal.aborted) return;
    this.ended.abort();
    await this.connection.then((connection) => connection.close()).catch(() => undefined);
  }

  private async list(): Promise<Map<string, ListedTool>> {
    const tools = await (await this.connection).tools(LIST_TIMEOUT_MS);
    this.hasWorked = true;
    return new Map(tools.map((tool) => [tool.name, { tool, pin: pinOf(tool) }]));
  }
}

export interface SessionHooks {
  signal: AbortSignal;
  onToolsChanged: () => void;
  onClose: () => void;
}
