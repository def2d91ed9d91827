import semver from 'semver';
import { Injectable } from '@nestjs/common';
import { userScopeOf } from '#protocol';
import { isWrite, timeLeft, type ValidCall } from '../call/call.js';
import type { Answer } from '../call/outcome.js';
import { type PeerQuery, Peers } from '../peers/peers.js';
import { RouterConfig } from '../router.config.js';
import { resultKey, ResultStore, type StoredResult } from './result-store.js';

const PEER_WAIT_MS = 250;
/** The call may be here because its time ran out, and is still better off with an old result. */
const SHORTEST_PEER_WAIT_MS = 20;

/** Each router keeps what it served. The others are asked only when a result is needed. */
@Injectable()
export class LastGoodResults {
  private readonly results: ResultStore;
  private readonly lookUp: PeerQuery<string, StoredResult | null>;

  constructor(
    config: RouterConfig,
    private readonly peers: Peers,
  ) {
    this.results = new ResultStore(config.cacheBytes);
    this.lookUp = peers.query('last_good', (key: string) => this.results.get(key) ?? null);
  }

  keep(call: ValidCall, answer: Answer): void {
    const ages = call.skill.contract.fallback.map((f) => (f.kind === 'cache' ? f.max_age_ms : 0));
    const ttl = Math.max(...ages);
    if (ttl > 0 && !isWrite(call)) this.results.set(keyOf(call), answer, ttl);
  }

  async find(call: ValidCall, maxAgeMs: number): Promise<StoredResult | undefined> {
    const key = keyOf(call);
    const wait = Math.max(SHORTEST_PEER_WAIT_MS, Math.min(PEER_WAIT_MS, timeLeft(call)));
    const answers = await Promise.all(this.peers.ids().map((id) => this.lookUp(id, key, wait)));
    const found = answers.flatMap((answer) => answer ?? []);
    const [newest] = found.sort((a, b) => b.producedAt - a.producedAt);
    return newest && Date.now() - newest.producedAt <= maxAgeMs ? newest : undefined;
  }
}

/** By major version, so that a new version that fails can use the previous one's results. */
function keyOf(call: ValidCall): string {
  const { skill, key, input } = call;
  const { name, version } = skill.contract;
  return resultKey([name, semver.major(version), key.caller.id, userScopeOf(call)], input);
}
