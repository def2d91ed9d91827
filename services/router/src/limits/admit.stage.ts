import { Injectable } from '@nestjs/common';
import { InFlightMap } from '#transport/in-flight';
import type { AuthenticatedCall } from '../call/call.js';
import { type Outcome, refusal } from '../call/outcome.js';
import { principalOf } from '../call/principal.js';
import type { Handler, Stage } from '../call/stage.js';
import { RouterConfig } from '../router.config.js';
import { MemoryPool } from './memory-pool.js';

/** What a call in progress costs in memory, besides its input. */
const OVERHEAD_BYTES = 8 * 1024;
const SHARE_OF_ONE_SKILL = 0.25;

/** Bounds the memory of calls in progress, and keeps one skill or caller from taking all of it. */
@Injectable()
export class Admit implements Stage<AuthenticatedCall> {
  private readonly all: MemoryPool;
  private readonly bySkill = new InFlightMap<string, MemoryPool>();

  constructor(private readonly config: RouterConfig) {
    this.all = new MemoryPool(config.inFlightBytes);
  }

  async handle(call: AuthenticatedCall, next: Handler<AuthenticatedCall>): Promise<Outcome> {
    const { maxPayloadBytes, inFlightBytes } = this.config;
    if (call.body.length > maxPayloadBytes) {
      const sizes = `The input is ${call.body.length} bytes and the limit is ${maxPayloadBytes}.`;
      return refusal('TOO_LARGE', `${sizes} Send less, or a reference to the data.`);
    }

    const cost = call.body.length + OVERHEAD_BYTES;
    const principal = principalOf(call);
    const ofSkill =
      this.bySkill.get(call.name) ?? new MemoryPool(inFlightBytes * SHARE_OF_ONE_SKILL);
    if (!this.all.hasRoomFor(principal, cost) || !ofSkill.hasRoomFor(principal, cost)) {
      const message = 'Too many calls are in progress, so this one did not run. Try again shortly.';
      return refusal('OVERLOADED', message, { retry_after_ms: 1000 });
    }

    this.bySkill.set(call.name, ofSkill);
    this.all.add(principal, cost);
    ofSkill.add(principal, cost);
    try {
      return await next(call);
    } finally {
      this.all.add(principal, -cost);
      ofSkill.add(principal, -cost);
      if (ofSkill.isEmpty) this.bySkill.delete(call.name);
    }
  }
}
