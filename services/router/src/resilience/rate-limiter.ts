import { Injectable } from '@nestjs/common';
import { Peers, type Question } from '../peers/peers.js';
import { type Denial, type Quota, SlidingWindows } from './sliding-windows.js';

const OWNER_WAIT_MS = 500;

/**
 * One router counts each skill's calls and the others ask it. A limit divided among routers would
 * fail where it matters most: when it is small, or the calls are not evenly spread.
 */
@Injectable()
export class RateLimiter {
  private readonly windows = new SlidingWindows();
  private readonly takeAt: Question<Quota[], Denial | null>;

  constructor(private readonly peers: Peers) {
    this.takeAt = peers.question('rate', (quotas: Quota[]) => this.takeHere(quotas));
  }

  async take(skill: string, quotas: Quota[]): Promise<Denial | null> {
    const answer = await this.takeAt(this.peers.ownerOf(skill), quotas, OWNER_WAIT_MS);
    return answer === undefined ? this.takeHere(quotas) : answer;
  }

  private takeHere(quotas: Quota[]): Denial | null {
    return this.windows.take(quotas, Date.now());
  }
}
