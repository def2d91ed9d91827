import { join } from 'node:path';
import { freePorts, LOOPBACK } from '../../../../libs/processes/src/ports.js';
import { postTo } from '../clients/http.js';
import type { Shared } from '../shared.js';
import { type Servers, System } from '../system.js';
import { Worker } from '../worker.js';
import type { ExternalPeer } from './external-peer.js';

const [SERVER, SDK] = ['1.8.1', '1.17.2'];
const PROGRAM = `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
const SERVICE = 'orders';

interface Deployment extends Servers {
  url: string;
}

/** Its systems share one server, as ours share one mesh. */
let deployment: Deployment | undefined;

/** One node with its defaults, which sync its log, in front of a service on its TypeScript SDK. */
export function restateCalling(handler: string): ExternalPeer {
  return {
    release: `restate-${SERVER}-sdk-${SDK}`,

    installation: (folder) => [
      [
        'npm',
        // Its one install script reports the installation to its makers.
        ...['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'],
        ...[`@restatedev/restate-server@${SERVER}`, `@restatedev/restate-sdk@${SDK}`],
      ],
    ],

    async start(folder, shared) {
      deployment ??= await deploy(folder, shared);
      return System.calling(
        { client: 'restateClient', url: `${deployment.url}/${handler}` },
        deployment,
      );
    },
  };
}

async function deploy(folder: string, shared: Shared): Promise<Deployment> {
  const service = new Worker(new URL('restate-service.js', import.meta.url));
  const uri = await service.ask<string>({ folder, name: SERVICE });

  const [ingress, admin, node] = (await freePorts(3)).map((port) => `${LOOPBACK}:${port}`);
  const server = shared.spawn(join(folder, 'node_modules', PROGRAM), [], {
    cwd: await shared.folder(),
    env: {
      RESTATE_LISTEN_MODE: 'tcp',
      RESTATE_BIND_ADDRESS: node,
      RESTATE_ADVERTISED_HOST: LOOPBACK,
      RESTATE_INGRESS__BIND_ADDRESS: ingress,
      RESTATE_ADMIN__BIND_ADDRESS: admin,
      RESTATE_DISABLE_TELEMETRY: 'true',
      RESTATE_LOG_FILTER: 'warn',
    },
  });
  const register = postTo(`http://${admin}/deployments`);
  await server.until(() => register({ uri }));

  return {
    url: `http://${ingress}/${SERVICE}`,
    processes: () => ({ router: [server.pid], handler: [service.pid] }),
  };
}
