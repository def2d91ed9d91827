// Skillbus beside its peers, in one run. docs/internals/performance.md has the method and the figures.
import { compare } from './compare.js';
import { rerunIsolated } from './external/isolation.js';
import { isExternal, prepare } from './external/peers.js';
import { parseOptions, planOf } from './options.js';

const options = parseOptions();
const external = [...new Set([...planOf(options).values()].flat())].filter(isExternal);

if (external.length === 0 || options.isolated) await compare(options);
else {
  // Restate tries to reach its makers even with telemetry off. Every system goes into the namespace
  // with it, so that all are reached over the same network.
  const missing = await prepare(external);
  if (missing.length < external.length) {
    process.exitCode = await rerunIsolated([
      '--isolated',
      ...missing.map((name) => `--without=${name}`),
    ]);
  } else await compare({ ...options, without: [...options.without, ...missing] });
}
