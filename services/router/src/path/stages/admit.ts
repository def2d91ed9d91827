import { Injectable } from '@nestjs/common';
import { TransientMap } from '#transient';
import { RouterConfig } from '../../router.config.js';
import type { AuthenticatedCall } from '../call.js';
import { type Outcome, refusal } from '../outcome.js';
import type { Handler, Stage } from '../stage.js';

/** What a call in progress costs in memory, besides its input. */
const OVERHEAD_BYTES = 8 * 1024;
const SHARE_OF_ONE_SKILL = 0.25;

/** Bounds the memory of calls in progress, and keeps one slow skill from taking all of it. */
@Injectable()
export class Admit implements Stage<AuthenticatedCall> {
  private bytes = 0;
  private readonly bytesBySkill = new TransientMap<string, number>();

  constructor(private readonly config: RouterConfig) {}

  async handle(call: AuthenticatedCall, next: Handler<AuthenticatedCall>): Promise<Outcome> {
    const { maxPayloadBytes, inFlightBytes } = this.config;
    if (call.body.length > maxPayloadBytes) {
      const sizes = `The input is ${call.body.length} bytes and the limit is ${maxPayloadBytes}.`;
      return refusal('TOO_LARGE', `${sizes} Send less, or a reference to the data.`);
    }

    const cost = call.body.length + OVERHEAD_BYTES;
    const skillBytes = (this.bytesBySkill.get(call.name) ?? 0) + cost;
    if (this.bytes + cost > inFlightBytes || skillBytes > inFlightBytes * SHARE_OF_ONE_SKILL) {
      const message = 'Too many calls are in progress, so this one did not run. Try again shortly.';
      return refusal('OVERLOADED', message, { retry_after_ms: 1000 });
    }

    this.account(call.name, cost);
    try {
      return await next(call);
    } finally {
      this.account(call.name, -cost);
    }
  }

  private account(name: string, change: number): void {
    this.bytes += change;
    const skillBytes = (this.bytesBySkill.get(name) ?? 0) + change;
    if (skillBytes > 0) this.bytesBySkill.set(name, skillBytes);
    else this.bytesBySkill.delete(name);
  }
}
