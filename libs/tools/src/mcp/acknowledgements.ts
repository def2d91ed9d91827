import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import { Cancellations } from '#transport/in-flight';
import { cancellationIn } from './cancellation.js';

/** No client gives up sooner than this. */
const PROMPT_MS = 250;
/** How long a client that gave up just as the answer left has to say so. */
const DELAY_MS = { prompt: 500, slow: 1500 };
const STEP_MS = 100;

/** A write's answer that is about to be sent. */
export interface Answer {
  ackId: string;
  callId: string;
  /** A client with a session cancels by a message, and one without by hanging up. */
  hasSession: boolean;
  tookMs: number;
}

/** What a transport knows of how an answer fared. */
export interface Delivery {
  /** Resolves once the answer has left, or cannot. */
  sent: Promise<unknown>;
  /** `closed` is a client that may have read the answer before it hung up. */
  state(): 'open' | 'closed' | 'failed';
  /** Calls `listener` if it turns out later that the client never read the answer. */
  onUnread(listener: () => void): void;
}

/** MCP has no receipt for an answer, so one counts as delivered if it was sent and nobody objects. */
export class Acknowledgements {
  private readonly pending = new Set<Promise<unknown>>();
  /** The routers hear of these too, unless the broker is away just then. */
  private readonly cancelled = new Cancellations();

  /** Takes every message from a client, to pass on those that cancel a call. */
  async hear(client: Skillbus, session: string, message: unknown): Promise<void> {
    const cancellation = cancellationIn(session, message);
    if (!cancellation) return;
    this.cancelled.cancel(cancellation.call_id);
    await client.send('calls.cancel', cancellation);
  }

  schedule(client: Skillbus, answer: Answer, delivery?: Delivery): void {
    const acknowledging = this.acknowledge(client, answer, delivery);
    this.pending.add(acknowledging);
    void acknowledging.finally(() => this.pending.delete(acknowledging));
  }

  /** Before a shutdown. An answer that is never acknowledged makes the next such call a repeat. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.pending);
  }

  private async acknowledge(client: Skillbus, answer: Answer, delivery?: Delivery): Promise<void> {
    const { ackId: ack_id, callId: call_id, hasSession, tookMs } = answer;
    const isPrompt = tookMs < PROMPT_MS;
    await delivery?.sent;
    // In steps, because a timer that is due after a stall fires before waiting messages are read.
    const delayMs = isPrompt ? DELAY_MS.prompt : DELAY_MS.slow;
    for (let waited = 0; waited < delayMs; waited += STEP_MS) await sleep(STEP_MS);

    const state = delivery?.state() ?? 'open';
    const hasCancelled = hasSession ? this.cancelled.has(call_id) : state === 'closed' && !isPrompt;
    if (state === 'failed' || hasCancelled) return;
    delivery?.onUnread(() => void client.send('calls.cancel', { call_id }));
    await client.send('calls.acknowledge', { ack_id });
  }
}
