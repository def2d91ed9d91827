import { countEach } from '#json';
import type { Session } from './session.js';

/** Whose session it is. A server may keep state for a connection, which nobody else may see. */
export interface SessionKey {
  server: string;
  caller?: string;
  user?: string;
}

interface OpenSession {
  session: Session;
  caller?: string;
  /** A changed secret or variable makes another endpoint, and so another session. */
  endpoint: string;
}

/** A bounded number of open sessions. One with a call in flight never gives up its place. */
export class Sessions {
  /** The least recently used is first. */
  private readonly sessions = new Map<string, OpenSession>();

  constructor(private readonly max: number) {}

  /** Undefined if there is no room. */
  obtain(
    { server, caller, user }: SessionKey,
    endpoint: string,
    open: () => Session,
  ): Session | undefined {
    const key = JSON.stringify([server, caller, user]);
    const known = this.sessions.get(key);
    this.sessions.delete(key);
    if (known?.endpoint === endpoint && !known.session.isReplaceable) {
      this.sessions.set(key, known);
      return known.session;
    }
    known?.session.retire();
    if (this.sessions.size >= this.max && !this.evict()) return undefined;
    const session = open();
    this.sessions.set(key, { session, caller, endpoint });
    return session;
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map(({ session }) => session.close()));
  }

  /** A replaceable session goes first, and then one of the caller that has the most. */
  private evict(): boolean {
    const counts = countEach([...this.sessions.values()].map(({ caller }) => caller));
    const rank = ({ session, caller }: OpenSession): number =>
      session.isReplaceable ? this.max + 1 : (counts.get(caller) ?? 0);

    const idle = [...this.sessions].filter(([, { session }]) => session.idleSince !== undefined);
    const [first] = idle.sort(([, a], [, b]) => rank(b) - rank(a));
    if (!first) return false;
    const [key, { session }] = first;
    session.retire();
    return this.sessions.delete(key);
  }
}
