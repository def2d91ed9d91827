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
  private readonly server = createServer(
    (request, response) => void this.answer(request, response),
  );
  private mood: Mood = 'well';
  private port = 0;

  constructor(private readonly bookings: Bookings) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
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

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, route = '', ...path] = (request.url ?? '').split('/').map(decodeURIComponent);
    const [id = ''] = path;
    const requestId = String(request.headers['x-request-id']);
    let output: object | undefined = { route, made_for: requestId };
    if (route === 'bookings') {
      output = this.bookings.apply(path, String(request.headers['idempotency-key']));
    } else if (request.method === 'POST') this.ledger.push({ write: id, requestId, at: clock() });

    const body = await text(request).catch(() => '');
    if (body.includes('"fail"'))
      return void response.writeHead(500).end(`Could not handle ${body}`);
    if (route === 'write_slowly')
      await sleep(LEISURELY_MS[this.ledger.length % LEISURELY_MS.length]);

    // The spare route stays well, so that fallback skills have something to answer with.
    const mood = route === 'spare' ? 'well' : this.mood;
    if (mood === 'slow') await sleep(SLOW_MS);
    if (!output) return void response.writeHead(409).end();
    const garbage = id.length % 2 === 0 ? '<html>' : '{"route": 5}';
    response.setHeader('Content-Type', 'application/json');
    response.end(mood === 'garbling' ? garbage : JSON.stringify(output));
  }
}
