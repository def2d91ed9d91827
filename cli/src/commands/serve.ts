import { Argument, type Command } from 'commander';
import type { ServiceName } from '#protocol';
import type { RunningService, ServiceDefinition } from '#runtime';
import { exitAfter, stopRequested } from '../shutdown.js';

const SERVICES: Record<ServiceName, () => Promise<ServiceDefinition>> = {
  router: async () => (await import('../../../services/router/src/index.js')).router,
  registry: async () => (await import('../../../services/registry/src/index.js')).registry,
  executor: async () => (await import('../../../services/executor/src/index.js')).executor,
  audit: async () => (await import('../../../services/audit/src/index.js')).audit,
  gateway: async () => (await import('../../../services/gateway/src/index.js')).gateway,
};

/** Beyond the time for draining: for closing stores and the connection. */
const CLOSING_MS = 4000;

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run one service, configured by SKILLBUS_* variables')
    .addArgument(new Argument('<service>').choices(Object.keys(SERVICES)))
    .action(serve);
}

async function serve(name: ServiceName): Promise<void> {
  const stop = stopRequested();
  const service = await Promise.race([start(name), stop]);
  // Start-up can wait for the broker without end, and there is no work to finish yet.
  if (service === 'stop') process.exit(0);
  await stop;
  await exitAfter(() => service.stop(), service.stopLimitMs);
}

async function start(name: ServiceName): Promise<RunningService & { stopLimitMs: number }> {
  const { loadConfig, ServiceConfig, startService } = await import('#runtime');
  const service = await startService(await SERVICES[name](), { env: process.env });
  const { shutdownTimeoutMs } = loadConfig(ServiceConfig, process.env);
  return { ...service, stopLimitMs: shutdownTimeoutMs + CLOSING_MS };
}
