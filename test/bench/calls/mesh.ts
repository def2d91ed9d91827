import { jetstreamManager } from '@nats-io/jetstream';
import { AUDIT_STREAM } from '#mesh-state';
import { descendantsOf, eventually, TestMesh } from '../../support/index.js';
import type { SkillClient } from './caller.js';
import type { McpTarget } from './clients/mcp.js';
import { type Servers, System } from './system.js';
import { handler, INPUT_SCHEMA, OUTPUT_SCHEMA, READ, WRITE } from './workload.js';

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
  tool: string,
  revision?: McpTarget['revision'],
): Promise<System> {
  const target = { url: `${mesh.httpUrl}/mcp`, key: mesh.agentKey, tool, revision };
  return System.calling({ client: 'mcpClient', ...target }, serversOf(mesh));
}

function folderOf(name: string, effect: string): Record<string, string> {
  const schemas = { input_schema: INPUT_SCHEMA, output_schema: OUTPUT_SCHEMA };
  const matter = { name, version: '1.0.0', description: 'An order.', effect, ...schemas };
  return {
    [`${name}/SKILL.md`]: `---\n${JSON.stringify(matter)}\n---\n`,
    [`${name}/handler.js`]: `export default ${handler.toString()}\n`,
  };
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

    async settled() {
      const { streams } = await jetstreamManager(mesh.inside);
      const isIndexed = async () => (await streams.info(AUDIT_STREAM)).state.messages === 0;
      await eventually(isIndexed, { timeoutMs: 60_000 });
    },
  };
}
