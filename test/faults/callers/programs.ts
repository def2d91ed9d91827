import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import type { TestMesh } from '../../support/index.js';
import { READS, type Stamp, WRITES } from '../skills.js';
import { type Habit, type Logged, pick } from './load.js';

export const TIMEOUT_MS = 8000;
const DISTINCT_READS = 50;
const MAX_RESENDS = 3;
const WRITES_IN_A_BURST = 128;
const BETWEEN_BURSTS_MS = 1500;

type Note = (call: Logged) => void;
type Write = Record<'skill' | 'id', string>;

/** A program: reads, writes, writes sent twice at once, and writes by a client with no key. */
export function program(mesh: TestMesh, client: Skillbus): Habit {
  return async (turn, note) => {
    const write = { skill: pick(WRITES, Math.floor(turn / 10)), id: `w${turn}` };
    if (turn % 10 < 7) return read(client, turn, note);
    if (turn % 10 === 9) return writeWithoutKey(mesh, write, note);
    const copies = Array.from({ length: turn % 10 === 7 ? 1 : 2 }, () =>
      writeWithKey(client, write, note),
    );
    return (await Promise.all(copies)).includes(true);
  };
}

/** Enough writes at once that their claims and runs travel in batches. Now and then some go twice. */
export function bursts(client: Skillbus): Habit {
  let count = 0;
  return async (turn, note) => {
    const ids = Array.from({ length: WRITES_IN_A_BURST }, (_, index) => `b${turn}-${index}`);
    const copies = count++ % 3 === 0 ? ids.slice(-8) : [];
    await Promise.all(
      [...ids, ...copies].map((id) => writeWithKey(client, { skill: 'write_http', id }, note)),
    );
    await sleep(BETWEEN_BURSTS_MS);
    return true;
  };
}

async function read(client: Skillbus, turn: number, note: Note): Promise<boolean> {
  const skill = pick(READS, turn);
  const input = { id: String(turn % DISTINCT_READS) };
  const reply = await client.invoke<Stamp>(skill, input, { timeoutMs: TIMEOUT_MS });
  note({ skill, reply });
  return reply.ok;
}

/** Like an agent's host, it sends the same key again after any failure. */
async function writeWithKey(client: Skillbus, { skill, id }: Write, note: Note): Promise<boolean> {
  for (let resends = 0; resends <= MAX_RESENDS; resends++) {
    const options = { idempotencyKey: id, timeoutMs: TIMEOUT_MS };
    const reply = await client.invoke<Stamp>(skill, { id }, options);
    note({ skill, write: id, reply });
    if (reply.ok) return true;
    await sleep(50);
  }
  return false;
}

async function writeWithoutKey(mesh: TestMesh, { skill, id }: Write, note: Note): Promise<boolean> {
  const headers = { Authorization: `Bearer ${mesh.agentKey}`, 'Timeout-Ms': '3000' };
  const reply = await mesh
    .request<Stamp>(`skills.invoke.${skill}`, JSON.stringify({ id }), headers, 4000)
    .catch(() => undefined);
  note({ skill, write: id, reply });
  return reply?.ok ?? false;
}
