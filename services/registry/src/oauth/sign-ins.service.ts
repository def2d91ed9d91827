import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Counter } from 'prom-client';
import {
  AdminTrail,
  type Author,
  meshAuthor,
  signInOf,
  SignInStore,
  type StoredSignIn,
  lastUseOf,
} from '#mesh-state';
import { MAX_HEADER_LENGTH, type SignIn } from '#protocol';
import { Metrics } from '#service-kit';

/** A client that forgets its tokens signs in again and again, and must not fill the store. */
const SIGN_INS_PER_PERSON = 20;

/** Opens and ends sign-ins, each with its record. */
@Injectable()
export class SignIns implements OnModuleInit {
  private readonly events: Counter<'event'>;

  constructor(
    private readonly store: SignInStore,
    private readonly trail: AdminTrail,
    metrics: Metrics,
  ) {
    this.events = metrics.counter({
      name: 'skillbus_sign_in_events_total',
      help: 'Sign-ins of MCP clients that were opened or revoked, and requests that were refused.',
      labelNames: ['event'],
    });
  }

  onModuleInit(): Promise<void> {
    return this.store.open();
  }

  /** Those whose client has redeemed its code, and that have not expired. */
  async active(): Promise<SignIn[]> {
    const now = new Date().toISOString();
    const all = await this.store.all();
    return all.filter((each) => each.refreshed_at && each.expires_at > now).map(signInOf);
  }

  async open(signIn: StoredSignIn): Promise<void> {
    const { caller } = signIn;
    const surplus = (await this.store.all())
      .filter((each) => each.caller.id === caller.id)
      .sort((a, b) => lastUseOf(b).localeCompare(lastUseOf(a)))
      .slice(SIGN_INS_PER_PERSON - 1);
    for (const { id } of surplus) await this.end(id, meshAuthor('sign-in'), 'too many sign-ins');
    await this.store.add(signIn);
    await this.record('open', { ...meshAuthor('sign-in'), caller }, detailsOf(signIn));
  }

  async end(id: string, author: Author, reason?: string): Promise<void> {
    const ended = await this.store.change(id, () => undefined);
    if (ended) await this.record('revoke', author, { ...detailsOf(ended), reason });
  }

  /** Anyone can cause this record, so what they wrote is cut short. */
  recordRefusal(
    refusal: Partial<Record<'error' | 'reason' | 'client' | 'user', string>>,
  ): Promise<void> {
    const details = Object.entries<string | undefined>(refusal).map(
      ([field, text]) => [field, text?.slice(0, MAX_HEADER_LENGTH)] as const,
    );
    return this.record('refuse', meshAuthor('sign-in'), Object.fromEntries(details));
  }

  private record(event: string, author: Author, details: Record<string, unknown>): Promise<void> {
    this.events.inc({ event });
    return this.trail.record(author, { action: `sign_ins.${event}`, details });
  }
}

export function isNamed({ user, caller }: SignIn, name: string): boolean {
  return user === name || caller.name === name;
}

function detailsOf(signIn: SignIn): Record<string, unknown> {
  const { id, user, client, permissions, calls_in, expires_at } = signIn;
  return { id, user, client, permissions, calls_in, expires_at };
}
