import { Argument, type Command } from 'commander';
import type { ServiceName } from '#protocol';
import type { ServiceDefinition } from '#runtime';
import { exitAfter, stopRequested } from '../shutdown.js';

const SERVICES: ServiceName[] = ['router', 'registry', 'executor', 'audit', 'gateway'];

/** Beyond the time for draining: for closing stores and the connection. */
const CLOSING_MS = 4000;

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run one service, configured by SKILLBUS_* variables')
    .addArgument(new Argument('<service>').choices(SERVICES))
    .action(serve);
}

async function serve(name: ServiceName): Promise<void> {
  const stop = stopRequested();
  const service = await Promise.race([start(name), stop]);
  // Start-up can wait for the broker without end, and there is no work to finish yet.
  if (service === 'stop') process.exit(0);
  await stop;
  await exitAfter(service.stop, service.shutdownTimeoutMs + CLOSING_MS);
}

async function start(name: ServiceName) {
  const { loadConfig, ServiceConfig, startService } = await import('#runtime');
  const module = (await import(`../../../services/${name}/src/index.js`)) as Record<
    ServiceName,
    ServiceDefinition
  >;
  const service = await startService(module[name], { env: process.env });
  const { shutdownTimeoutMs } = loadConfig(ServiceConfig, process.env);
  return { stop: () => service.stop(), shutdownTimeoutMs };
}
