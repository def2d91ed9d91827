import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { clock } from './clock.js';
import type { Bookings } from './workflows/bookings.js';

export type Mood = 'well' | 'slow' | 'refusing' | 'garbling';

export interface LedgerEntry {
  write: string;
  requestId: string;
  at?: string;
}

const SLOW_MS = 2500;
/** Many of these answers come at about the moment at which a model's client gives up. */
const LEISURELY_MS = [500, 600, 640, 660, 680, 690, 700, 900, 1350, 1380, 1500];

/**
 * The system behind the skills. It applies every write that reaches it, and knows nothing of
 * idempotency keys, so its ledger shows exactly what the mesh sent. Workflows have `Bookings`.
 */
export class Upstream {
  readonly ledger: LedgerEntry[] = [];
  /** A second address, at which it is always well. */
  steadyUrl = '';
  private readonly server = createServer(
    (request, response) => void this.answer(request, response, this.mood),
  );
  private readonly steadyServer = createServer(
    (request, response) => void this.answer(request, response, 'well'),
  );
  private mood: Mood = 'well';
  private port = 0;

  constructor(private readonly bookings: Bookings) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    await this.become('well');
    await once(this.steadyServer.listen(0, '127.0.0.1'), 'listening');
    this.steadyUrl = `http://127.0.0.1:${(this.steadyServer.address() as AddressInfo).port}`;
  }

  async stop(): Promise<void> {
    this.steadyServer.close().closeAllConnections();
    await this.become('refusing');
  }

  async become(mood: Mood): Promise<void> {
    this.mood = mood;
    if (mood === 'refusing') {
      this.server.close().closeAllConnections();
    } else if (!this.server.listening) {
      await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
      this.port = (this.server.address() as AddressInfo).port;
    }
  }

  private async answer(
    request: IncomingMessage,
    response: ServerResponse,
    mood: Mood,
  ): Promise<void> {
    const [, route = '', ...path] = (request.url ?? '').split('/').map(decodeURIComponent);
    if (route === 'bookings') {
      const booking = this.bookings.apply(path, String(request.headers['idempotency-key']));
      if (!booking) return void response.writeHead(409).end();
      if (mood === 'garbling') booking.wasGarbled = true;
      return respond(response, { receipt: booking.receipt }, mood, booking.workflow);
    }

    const [id = ''] = path;
    const requestId = String(request.headers['x-request-id']);
    if (request.method === 'POST') this.ledger.push({ write: id, requestId, at: clock() });

    const body = await text(request).catch(() => '');
    if (body.includes('"fail"'))
      return void response.writeHead(500).end(`Could not handle ${body}`);
    if (route === 'write_slowly')
      await sleep(LEISURELY_MS[this.ledger.length % LEISURELY_MS.length]);

    // The spare route stays well, so that fallback skills have something to answer with.
    await respond(response, { route, made_for: requestId }, route === 'spare' ? 'well' : mood, id);
  }
}

async function respond(
  response: ServerResponse,
  output: object,
  mood: Mood,
  id: string,
): Promise<void> {
  if (mood === 'slow') await sleep(SLOW_MS);
  const garbage = id.length % 2 === 0 ? '<html>' : '{"route": 5}';
  response.setHeader('Content-Type', 'application/json');
  response.end(mood === 'garbling' ? garbage : JSON.stringify(output));
}
