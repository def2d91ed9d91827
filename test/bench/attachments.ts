// One large file is uploaded over HTTP, copied by a handler and downloaded, while a small skill is
// called throughout. `--mib` gives its size.
import { createHash, randomBytes } from 'node:crypto';
import { type IncomingMessage, request } from 'node:http';
import { once } from 'node:events';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type Attachment, ATTACHMENTS_PATH, MEBIBYTE, type Reply, unwrap } from '#protocol';
import { descendantsOf, TestMesh } from '../support/index.js';
import { skill } from '../support/skill.js';
import { residentMegabytes } from './growth/figures.js';

const SAMPLE_INTERVAL_MS = 100;
const CALL_INTERVAL_MS = 20;

const { values } = parseArgs({ options: { mib: { type: 'string', default: '1024' } } });
const mebibytes = Number(values.mib);

const schema = { file: 'attachment' };
const mesh = await TestMesh.start({
  gateway: true,
  skills: {
    ...skill('ping', {}, '() => 1'),
    ...skill(
      'copy',
      { input_schema: schema, output_schema: schema, timeout_ms: 600_000 },
      `async ({ file }, { attachments }) => {
        const data = attachments.stream(file);
        return { file: await attachments.write({ name: 'copy', size: file.size, data }) };
      }`,
    ),
  },
});

try {
  // Starts the handlers and loads the code, with too few bytes to make anything grow.
  await pass(0, () => undefined);
  unwrap(await mesh.agent.invoke('ping'));
  const processes = processesOf(mesh);
  const before = await Promise.all(processes.map(residentMegabytes));
  const peaks = [...before];
  const phases = [{ name: 'idle', began: performance.now(), callMs: [] as number[] }];
  const done = new AbortController();

  const watching = Promise.all([
    repeatUntil(done.signal, SAMPLE_INTERVAL_MS, async () => {
      const now = await Promise.all(processes.map(residentMegabytes));
      now.forEach((megabytes, index) => (peaks[index] = Math.max(peaks[index]!, megabytes)));
    }),
    repeatUntil(done.signal, CALL_INTERVAL_MS, async () => {
      const [phase, began] = [phases.at(-1)!, performance.now()];
      unwrap(await mesh.agent.invoke('ping'));
      phase.callMs.push(performance.now() - began);
    }),
  ]);
  try {
    await sleep(3000);
    await pass(mebibytes, (name) => phases.push({ name, began: performance.now(), callMs: [] }));
  } finally {
    done.abort();
  }
  const ended = performance.now();
  await watching;

  console.table(
    phases.map(({ name, began, callMs }, index) => {
      const seconds = ((phases[index + 1]?.began ?? ended) - began) / 1000;
      const sorted = callMs.toSorted((a, b) => a - b);
      const at = (share: number) => Math.round(sorted[Math.floor(sorted.length * share)] ?? 0);
      const speed = name === 'idle' ? '' : Math.round(mebibytes / seconds);
      return { phase: name, 'MiB/s': speed, 'call p50 ms': at(0.5), 'call p99 ms': at(0.99) };
    }),
  );
  console.table(
    processes.map(({ name }, index) => ({
      process: name,
      'before MB': Math.round(before[index]!),
      'growth MB': Math.round(peaks[index]! - before[index]!),
    })),
  );
} finally {
  await mesh.stop();
}

function processesOf({ services, brokers }: TestMesh): { name: string; pid: number }[] {
  const handlers = descendantsOf(mesh.service('executor').pid)
    .filter(({ command }) => /^(node|MainThread)/.test(command))
    .map(({ pid }) => ({ name: 'a handler', pid }));
  const broker = brokers.map(({ pid }) => ({ name: 'broker', pid }));
  return [...services.map(({ name, pid }) => ({ name, pid })), ...handlers, ...broker];
}

async function repeatUntil(signal: AbortSignal, intervalMs: number, work: () => Promise<void>) {
  while (!signal.aborted) await Promise.all([work(), sleep(intervalMs)]);
}

/** Throws unless the same bytes come back. */
async function pass(size: number, onPhase: (name: string) => void): Promise<void> {
  const [sent, received] = [createHash('sha256'), createHash('sha256')];
  function* content() {
    for (let count = 0; count < size; count++) {
      const piece = randomBytes(MEBIBYTE);
      sent.update(piece);
      yield piece;
    }
  }

  onPhase('upload');
  const uploaded = await send('POST', '?name=large', content(), size * MEBIBYTE);
  const file = unwrap((await json(uploaded)) as Reply<Attachment>);
  onPhase('handler');
  const copy = unwrap(await mesh.agent.invoke<{ file: Attachment }>('copy', { file })).file;
  onPhase('download');
  for await (const piece of await send('GET', `/${copy.attachment_id}`, [], 0)) {
    received.update(piece as Buffer);
  }
  if (sent.digest('hex') !== received.digest('hex')) throw new Error('Other bytes came back.');
}

async function send(method: string, path: string, body: Iterable<Buffer>, length: number) {
  const headers = { Authorization: `Bearer ${mesh.agentKey}`, 'Content-Length': length };
  const sending = request(mesh.httpUrl + ATTACHMENTS_PATH + path, { method, headers });
  const [[response]] = await Promise.all([once(sending, 'response'), pipeline(body, sending)]);
  return response as IncomingMessage;
}
