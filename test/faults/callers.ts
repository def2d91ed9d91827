import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import type { Reply } from '#protocol';
import type { TestMesh } from '../support/index.js';
import { READS, type Stamp, WRITES } from './skills.js';

/** One call as its caller saw it. There is no reply if a plain NATS client got none. */
export interface Logged {
  skill: string;
  /** The write that it asked for. Calls that repeat a write share this. */
  write?: string;
  reply?: Reply<Stamp>;
}

const TIMEOUT_MS = 8000;
const DISTINCT_READS = 50;
const MAX_RESENDS = 3;

/** Agents of several habits: reads, writes sent twice at once, and writes by a client with no key. */
export class Callers {
  readonly log: Logged[] = [];
  private turn = 0;
  private isRunning = true;
  private readonly workers: Promise<void>[];

  constructor(
    private readonly mesh: TestMesh,
    clients: Skillbus[],
    width: number,
  ) {
    const clientOf = (worker: number) => clients[worker % clients.length]!;
    this.workers = Array.from({ length: width }, (_, worker) => this.work(clientOf(worker)));
  }

  async stop(): Promise<void> {
    this.isRunning = false;
    await Promise.all(this.workers);
  }

  private async work(client: Skillbus): Promise<void> {
    while (this.isRunning) {
      const turn = this.turn++;
      const write = { skill: WRITES[Math.floor(turn / 10) % WRITES.length]!, id: `w${turn}` };
      let isWell: boolean;
      if (turn % 10 < 7) isWell = await this.read(client, turn);
      else if (turn % 10 === 7) isWell = await this.write(client, write);
      else if (turn % 10 === 8) isWell = await this.writeTwiceAtOnce(client, write);
      else isWell = await this.writeWithoutKey(write);
      // Otherwise refusals, which are quick, would make up most of the calls.
      if (!isWell) await sleep(50);
    }
  }

  private async read(client: Skillbus, turn: number): Promise<boolean> {
    const skill = READS[turn % READS.length]!;
    const input = { id: String(turn % DISTINCT_READS) };
    const reply = await client.invoke<Stamp>(skill, input, { timeoutMs: TIMEOUT_MS });
    this.log.push({ skill, reply });
    return reply.ok;
  }

  /** Like an agent's host, it sends the same key again after any failure. */
  private async write(client: Skillbus, { skill, id }: Write): Promise<boolean> {
    for (let resends = 0; resends <= MAX_RESENDS; resends++) {
      const options = { idempotencyKey: id, timeoutMs: TIMEOUT_MS };
      const reply = await client.invoke<Stamp>(skill, { id }, options);
      this.log.push({ skill, write: id, reply });
      if (reply.ok) return true;
      await sleep(50);
    }
    return false;
  }

  private async writeTwiceAtOnce(client: Skillbus, write: Write): Promise<boolean> {
    return (await Promise.all([this.write(client, write), this.write(client, write)])).includes(
      true,
    );
  }

  private async writeWithoutKey({ skill, id }: Write): Promise<boolean> {
    const headers = { Authorization: `Bearer ${this.mesh.agentKey}`, 'Timeout-Ms': '3000' };
    const reply = await this.mesh
      .request<Stamp>(`skills.invoke.${skill}`, JSON.stringify({ id }), headers, 4000)
      .catch(() => undefined);
    this.log.push({ skill, write: id, reply });
    return reply?.ok ?? false;
  }
}

interface Write {
  skill: string;
  id: string;
}
