import { setFlagsFromString } from 'node:v8';
import { Argument, Command } from '@commander-js/extra-typings';
import type { ServiceName } from '#protocol';
import type { RunningService, ServiceDefinition } from '#service-kit';
import { loadSync } from '../load-sync.js';
import { exitAfter, stopRequested } from '../shutdown.js';

const SERVICES: ServiceName[] = ['router', 'registry', 'executor', 'audit', 'gateway'];

type Exports = Record<ServiceName, ServiceDefinition>;

/** Beyond the time for draining: for closing stores and the connection. */
const CLOSING_MS = 4000;

export const serveCommand = new Command('serve')
  .description('run one service, configured by SKILLBUS_* variables')
  .addArgument(new Argument('<service>').choices(SERVICES))
  .action(serve);

async function serve(name: ServiceName): Promise<void> {
  // V8 would take the objects of calls in flight for long-lived ones, and fill its old heap with them.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const stop = stopRequested();
  const service = await Promise.race([start(name), stop]);
  // Start-up can wait for the broker without end, and there is no work to finish yet.
  if (service === 'stop') process.exit(0);
  await stop;
  await exitAfter(() => service.stop(), service.stopLimitMs);
}

async function start(name: ServiceName): Promise<RunningService & { stopLimitMs: number }> {
  const definition = (loadSync(`../../services/${name}/src/index.js`) as Exports)[name];
  const { ServiceConfig, startService } = await import('#service-kit');
  const service = await startService(definition, { env: process.env });
  const { shutdownTimeoutMs } = new ServiceConfig(process.env);
  return { ...service, stopLimitMs: shutdownTimeoutMs + CLOSING_MS };
}
