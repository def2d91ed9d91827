// Loaded into a service, where it answers SIGUSR2 with a count of what the process holds.
import { createHook } from 'node:async_hooks';
import process from 'node:process';

const intervals = new Set();
createHook({
  init: (id, type, _trigger, resource) =>
    type === 'Timeout' && resource._repeat && intervals.add(id),
  destroy: (id) => intervals.delete(id),
}).enable();

process.on('SIGUSR2', () => {
  globalThis.gc();
  const census = { heap: process.memoryUsage().heapUsed, timers: intervals.size };
  process.stdout.write(`census ${JSON.stringify(census)}\n`);
});
