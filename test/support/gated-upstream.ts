import { type MockUpstream, type SeenRequest, startUpstream } from './mock-upstream.js';

export interface GatedUpstream extends MockUpstream {
  callsTo(path: string): SeenRequest[];
  /** Makes it hold its answers until the returned function is called. */
  closeGate(): () => void;
}

export async function startGatedUpstream(): Promise<GatedUpstream> {
  let gate = Promise.resolve();
  const upstream = await startUpstream(() => gate.then(() => ({})));
  return {
    ...upstream,
    callsTo: (path) => upstream.requests.filter(({ url }) => url.startsWith(path)),
    closeGate() {
      let open!: () => void;
      gate = new Promise((resolve) => (open = resolve));
      return open;
    },
  };
}

/** A handler that calls the variable UPSTREAM at this path, followed by its input's `n`. */
export function visit(path: string): string {
  return `async ({ n }, { variables }) => (await fetch(variables.UPSTREAM + '${path}/' + n)).json()`;
}
