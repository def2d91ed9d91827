import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { keyIdOf, MAX_HEADER_LENGTH, type McpKey, SkillbusError } from '#protocol';
import { Broker } from '#service-kit';

/** Turns what a client sends to the MCP door, a key or an access token, into a key. */
@Injectable()
export class McpKeys {
  private readonly byToken = new LRUCache<string, McpKey>({
    maxSize: 50_000,
    sizeCalculation: () => 1,
  });

  constructor(private readonly broker: Broker) {}

  /** Throws `UNAUTHENTICATED`. The routers check the key with each request, so a revocation holds at once. */
  keyFor(credential: string, { unrecorded = false } = {}): string | Promise<string> {
    const known = this.byToken.get(credential);
    if (known && Date.now() < known.expires_at) return known.key;
    if (keyIdOf(credential) !== undefined) return credential;
    if (credential !== '') return this.exchange(credential, unrecorded);
    throw SkillbusError.of(
      'UNAUTHENTICATED',
      'Sign in, or send a key, as "Authorization: Bearer sb_…".',
    );
  }

  private async exchange(credential: string, unrecorded: boolean): Promise<string> {
    const token = credential.slice(0, MAX_HEADER_LENGTH);
    const exchanged = await this.broker.ask('mesh.router.mcp_key', { token, unrecorded });
    this.byToken.set(token, exchanged);
    return exchanged.key;
  }
}

export function bearerIn(authorization = ''): string {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
}
