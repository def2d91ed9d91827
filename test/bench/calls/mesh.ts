import { jetstreamManager } from '@nats-io/jetstream';
import { AUDIT_STREAM } from '#mesh-state';
import { TestProvider } from '../../support/identity-provider.js';
import { descendantsOf, eventually, TestMesh } from '../../support/index.js';
import { OAuthClient } from '../../support/oauth-client.js';
import type { SkillClient } from './caller.js';
import type { McpTarget } from './clients/mcp.js';
import { type Servers, System } from './system.js';
import { handler, INPUT_SCHEMA, OUTPUT_SCHEMA, READ, STEPS, WORKFLOW, WRITE } from './workload.js';

const PERSON = 'person';

export interface Upstream {
  url: string;
  pid: number;
}

/** A mesh with default settings, whose two skills set nothing but their schemas and effect. */
export function startMesh(brokers = 1): Promise<TestMesh> {
  return TestMesh.start({
    skills: { ...folderOf(READ, 'read'), ...folderOf(WRITE, 'write') },
    brokers,
    gateway: true,
    // Tests let handlers run where there is no sandbox. A figure without one would be no figure.
    env: { executor: { SKILLBUS_TRUSTED: 'false' } },
  });
}

export function callingSkill(mesh: TestMesh, client: SkillClient, skill: string): Promise<System> {
  const url = client === 'httpClient' ? mesh.httpUrl : mesh.natsUrl;
  return System.calling({ client, url, key: mesh.agentKey, skill }, serversOf(mesh));
}

export function callingMcp(
  mesh: TestMesh,
  call: Pick<McpTarget, 'tool' | 'revision' | 'key'>,
  servers = serversOf(mesh),
): Promise<System> {
  const url = `${mesh.httpUrl}/mcp`;
  return System.calling({ client: 'mcpClient', url, key: mesh.agentKey, ...call }, servers);
}

/** Gives the mesh an identity provider, which knows one person. */
export async function startProvider(mesh: TestMesh): Promise<TestProvider> {
  const provider = await TestProvider.start();
  provider.accounts.set(PERSON, { email: `${PERSON}@example.test`, groups: ['staff'] });
  provider.atKeyboard = PERSON;
  const settings = provider.serve(mesh.httpUrl, { staff: { roles: ['agent'] } });
  // Nothing refreshes the token during a run.
  await mesh
    .service('registry')
    .restart('SIGTERM', { ...settings, SKILLBUS_MCP_TOKEN_MS: '3600000' });
  return provider;
}

/** Needs `startProvider`. */
export async function callingSignedIn(mesh: TestMesh): Promise<System> {
  const { access_token: key } = await (await OAuthClient.register(mesh.httpUrl)).signIn();
  return callingMcp(mesh, { tool: READ, key });
}

export async function callingWithUserToken(
  mesh: TestMesh,
  provider: TestProvider,
): Promise<System> {
  const target = {
    url: mesh.httpUrl,
    key: mesh.agentKey,
    userToken: await provider.tokenFor(PERSON),
  };
  return System.calling({ client: 'httpClient', ...target, skill: READ }, serversOf(mesh));
}

/** Over MCP, to an HTTP skill. */
export async function callingUpstream(mesh: TestMesh, { url, pid }: Upstream): Promise<System> {
  const tool = 'get_upstream_status';
  const http = { method: 'POST', url, send: 'json' };
  await mesh.publish({ [`${tool}/SKILL.md`]: contractOf(tool, { effect: 'read', http }) });
  const servers = serversOf(mesh);
  const processes = () => ({ ...servers.processes(), upstream: [pid] });
  return callingMcp(mesh, { tool }, { ...servers, processes });
}

/** Over HTTP, to a job whose caller waits for its end. */
export async function callingWorkflow(mesh: TestMesh): Promise<System> {
  const steps = STEPS.map((id, place) => {
    const from = place === 0 ? 'input' : `steps.${STEPS[place - 1]}`;
    const input = { order_id: `{{ ${from}.order_id }}`, note: `{{ ${from}.note }}` };
    return { id, skill: WRITE, input };
  });
  const contract = contractOf(WORKFLOW, { effect: 'write', mode: 'job', steps });
  await mesh.publish({ [`${WORKFLOW}/SKILL.md`]: contract });
  return callingSkill(mesh, 'httpClient', WORKFLOW);
}

export async function untilIndexed(mesh: TestMesh): Promise<void> {
  const { streams } = await jetstreamManager(mesh.inside);
  const isIndexed = async () => (await streams.info(AUDIT_STREAM)).state.messages === 0;
  await eventually(isIndexed, { timeoutMs: 60_000 });
}

function folderOf(name: string, effect: string): Record<string, string> {
  return {
    [`${name}/SKILL.md`]: contractOf(name, { effect }),
    [`${name}/handler.js`]: `export default ${handler.toString()}\n`,
  };
}

function contractOf(name: string, fields: object): string {
  const schemas = { input_schema: INPUT_SCHEMA, output_schema: OUTPUT_SCHEMA };
  const matter = { name, version: '1.0.0', description: 'An order.', ...fields, ...schemas };
  return `---\n${JSON.stringify(matter)}\n---\n`;
}

function serversOf(mesh: TestMesh): Servers {
  return {
    processes() {
      const handlers = descendantsOf(mesh.service('executor').pid).filter(({ command }) =>
        /^(node|MainThread)/.test(command),
      );
      return {
        broker: mesh.brokers.map(({ pid }) => pid),
        ...Object.fromEntries(mesh.services.map(({ name, pid }) => [name, [pid]])),
        handler: handlers.map(({ pid }) => pid),
      };
    },
    settled: () => untilIndexed(mesh),
  };
}
