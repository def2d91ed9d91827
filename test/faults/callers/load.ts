import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '#protocol';
import { clock } from '../clock.js';
import type { Stamp } from '../skills.js';

/** One call as its caller saw it. There is no reply if its client gave up first. */
export interface Logged {
  skill: string;
  /** The write that it asked for. Calls that repeat a write share this. */
  write?: string;
  /** Set once its model, having had the answer, wants that write done a second time. */
  isSecondWish?: boolean;
  door?: string;
  user?: string;
  /** Set if it shared its skill with the noisy caller while the mesh had no other trouble. */
  besideNoise?: boolean;
  reply?: Reply<Stamp>;
  /** When it ended, by `clock`. */
  at?: string;
}

/** One turn of a caller's work. It gives false if that went badly. */
export type Habit = (turn: number, note: (call: Logged) => void) => Promise<boolean>;

/** Callers that each keep to one habit until they are stopped. */
export class Load {
  readonly log: Logged[] = [];
  /** How long each caller rests after a turn. */
  restMs = 0;
  private turn = 0;
  private isRunning = true;
  private readonly workers: Promise<void>[];

  constructor(habits: Habit[]) {
    this.workers = habits.map((habit) => this.work(habit));
  }

  async stop(): Promise<void> {
    this.isRunning = false;
    await Promise.all(this.workers);
  }

  private async work(habit: Habit): Promise<void> {
    while (this.isRunning) {
      const wentWell = await habit(this.turn++, (call) => this.log.push({ ...call, at: clock() }));
      // Otherwise refusals, which are quick, would make up most of the calls.
      if (!wentWell) await sleep(50);
      if (this.restMs > 0) await sleep(this.restMs);
    }
  }
}

export function pick<Item>(items: readonly Item[], turn: number): Item {
  return items[turn % items.length]!;
}
