import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { connect } from '#client';
import {
  removeFolder,
  sourcesOf,
  spawnCli,
  temporaryFolder,
  whenReady,
  writeFiles,
} from '../support/index.js';
import { codeOf, skill } from '../support/skill.js';
import { MECHANISMS } from './mechanisms.js';

const READ = `(input) => process.getBuiltinModule('fs').readFileSync(input.path, 'utf8')`;
const root = await temporaryFolder();
afterAll(() => removeFolder(root));

test.each(MECHANISMS)(
  'under %s, skillbus dev keeps its keys and .env from skills',
  async (name) => {
    // The skills, the data and what the operator allows are all one folder.
    const cwd = join(root, name);
    await writeFiles(cwd, {
      '.env': `SKILLBUS_SANDBOX=${name}\nSKILLBUS_ALLOWED_FILES=${cwd}\n`,
      'assets/motto': 'granted',
      ...skill('modest', { files: [join(cwd, 'assets')] }, READ),
      ...skill('greedy', { files: [join(cwd, '.mesh')] }, READ),
    });
    const ports = ['--port', '0', '--nats-port', '0'];
    const dev = spawnCli(['dev', '.', '--data', '.', '--json', ...ports], { cwd });
    try {
      const { http_url: url, agent_key, admin_key } = await whenReady(dev);
      const agent = await connect({ url, key: agent_key });
      const read = (reader: string, path: string) =>
        agent.invoke(reader, { path: join(cwd, path) });

      expect(await read('modest', 'assets/motto')).toMatchObject({ output: 'granted' });
      expect(codeOf(await read('modest', '.env'))).toBe('SKILL_FAILED');
      expect(codeOf(await read('modest', '.mesh/keys.json'))).toBe('SKILL_FAILED');
      expect(codeOf(await read('greedy', '.mesh/keys.json'))).toBe('SKILL_FAILED');
      expect(dev.stderr).toMatch(/greedy.*SKILL\.md:1: error: .*no handler may reach/);
      expect(dev.stderr.match(/Sandbox for JavaScript/g)).toHaveLength(1);

      const [source] = await sourcesOf(skill('ping', { http: { url: `${url}/healthz` } }));
      await (await connect({ url, key: admin_key })).request('publish', { source: source! });
      expect(JSON.stringify(await agent.invoke('ping'))).toContain('SKILLBUS_ALLOWED_HOSTS');
    } finally {
      await dev.stop();
    }
  },
);
