import type { TestMesh } from '../../support/index.js';
import { MCP_CLIENTS, type McpSetup } from '../../support/mcp-client.js';
import { aiSdkDoor, mcpDoor, pythonDoor, toolboxDoor } from './doors.js';
import { type Habit, Load, pick } from './load.js';
import { model } from './models.js';
import { noisy, quiet } from './noise.js';
import { bursts, program } from './programs.js';
import { secretive } from './secrets.js';
import { throughClient, throughFetch, users } from './users.js';

const PROGRAMS = 16;
const MODELS_FOR_EACH_DOOR = 2;

/**
 * One gateway until it is gone. A 2025 client cancels in a request of its own, and if that is lost
 * at one gateway while the answer gets through another, no server can know that it gave up.
 */
function sessionAffinity(mesh: TestMesh): Pick<McpSetup, 'url' | 'onUnreachable'> {
  let failures = 0;
  const url = () => pick(mesh.replicas('gateway'), failures).url;
  return { url, onUnreachable: (failed) => (failures += Number(failed === url())) };
}

/** Starts every kind of caller. The returned function stops them. */
export async function startCallers(
  mesh: TestMesh,
  isCalm: () => boolean,
): Promise<{ load: Load; stop: () => Promise<void> }> {
  const newKey = () => mesh.keyFor({ unattended: true });
  const overNats = async () => mesh.clientFor(await newKey());
  let requests = 0;
  const anyGateway = () => pick(mesh.replicas('gateway'), requests++).url;
  const overHttp = async () => mesh.clientFor(await newKey(), { url: anyGateway() });

  const doors = [
    toolboxDoor(await overNats()),
    await aiSdkDoor(await overHttp()),
    pythonDoor(anyGateway(), await newKey()),
  ];
  const routes = {
    'new http': { url: anyGateway },
    'old http': sessionAffinity(mesh),
    'new stdio': { url: () => mesh.natsUrl },
    'old stdio': { url: anyGateway },
  };
  for (const client of MCP_CLIENTS) {
    const route = routes[`${client.era} ${client.over}`];
    doors.push(await mcpDoor({ ...client, ...route, key: await newKey(), user: 'Zoë 李' }));
  }

  const clients = [await overNats(), await overNats(), await overNats()];
  const load = new Load([
    ...Array.from({ length: PROGRAMS }, (_, index) => program(mesh, pick(clients, index))),
    bursts(await overNats()),
    ...doors.flatMap((door): Habit[] =>
      Array.from({ length: MODELS_FOR_EACH_DOOR }, () => model(door)),
    ),
    users(throughClient(await overNats())),
    users(throughClient(await overHttp())),
    users(throughFetch(anyGateway, await newKey())),
    secretive(await overNats()),
    ...noisy(await overNats()),
    quiet(await overNats(), isCalm),
  ]);
  return {
    load,
    async stop() {
      await load.stop();
      for (const door of doors) await door.close?.();
    },
  };
}
