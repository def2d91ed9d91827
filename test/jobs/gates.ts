import { EventEmitter, once } from 'node:events';
import { eventually, type MockUpstream, startUpstream } from '../support/index.js';

/** An upstream that holds each request for `/held/NAME` until the test opens that gate. */
export interface Gates extends MockUpstream {
  /** A request for `/open/NAME` does the same, for a test in another process. */
  open(name: string): void;
  /** How many requests have come for this gate. */
  visits(name: string): number;
  reached(name: string): Promise<unknown>;
  /** Resolves once a request has hung up while it was held. */
  left(name: string): Promise<unknown>;
}

/** Any other request is answered with an id at once, or with 409 if its path is `/refused`. */
export async function startGates(): Promise<Gates> {
  const opened = new Set<string>();
  const abandoned = new Set<string>();
  const events = new EventEmitter().setMaxListeners(0);
  const open = (name: string) => {
    opened.add(name);
    events.emit(`open ${name}`);
  };
  const upstream = await startUpstream(async ({ url }, response) => {
    const [, kind, name = ''] = url.split('/');
    if (kind === 'open') open(name);
    if (kind === 'refused') response.statusCode = 409;
    if (kind === 'held' && !opened.has(name)) {
      response.once('close', () => opened.has(name) || abandoned.add(name));
      await once(events, `open ${name}`);
    }
    return { id: `${kind}-1` };
  });
  const visits = (name: string) =>
    upstream.requests.filter(({ url }) => url === `/held/${name}`).length;
  return {
    ...upstream,
    open,
    visits,
    reached: (name) => eventually(() => visits(name) > 0),
    left: (name) => eventually(() => abandoned.has(name)),
  };
}
