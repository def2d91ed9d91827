import { request } from 'node:http';
import { startUpstream, TestMesh } from '../support/index.js';
import { directCallsAt } from '../support/mcp-client.js';
import { skill } from '../support/skill.js';

export interface Subject {
  url: string;
  /** The suite waits for some answers less long than a handler can take to start. */
  warmUp(): Promise<unknown>;
  directCalls(): Promise<number>;
  stop(): Promise<void>;
}

/** A mesh with the tools that the suite calls by name, behind a proxy that adds the key it cannot send. */
export async function startSubject(): Promise<Subject> {
  let published = 0;
  const publisher = await startUpstream(() => mesh.publish(skill(`added-${++published}`)));
  const confirmed = (name: string) =>
    skill(`test_input_required_result_${name}`, { effect: 'write' }, `() => 'state-ok'`);
  const media = (type: string, mimeType: string) =>
    skill(
      `test_${type}_content`,
      {},
      `() => (${JSON.stringify({ content: [{ type, mimeType, data: 'AAAA' }] })})`,
    );
  const skills = {
    ...skill('test_simple_text', {}, `() => 'Some text.'`),
    ...media('image', 'image/png'),
    ...media('audio', 'audio/wav'),
    ...skill('test_error_handling', {}, `() => fail('BROKEN')`),
    ...skill('test_trigger_tool_change', { http: { method: 'POST', url: publisher.url } }),
    ...skill('test_logging_tool', {}, `(_, { log }) => (log('For operators only.'), 'Logged.')`),
    ...skill('test_streaming_elicitation', { effect: 'write' }, `() => 'Done.'`),
    ...confirmed('elicitation'),
    ...confirmed('request_state'),
    ...confirmed('tampered_state'),
    'house-style/SKILL.md': '---\nname: house-style\ndescription: How we write.\n---\nBe brief.\n',
    'house-style/references/tone.md': 'Be kind.\n',
  };
  const mesh = await TestMesh.start({ skills, gateway: true });
  const authorization = `Bearer ${await mesh.keyFor()}`;

  const proxy = await startUpstream(({ method, url, headers, body }, response) => {
    const onward = request(mesh.httpUrl + url, { method, headers: { ...headers, authorization } });
    onward.on('response', (answer) => {
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    onward.on('error', () => response.destroy()).end(body);
    response.on('close', () => onward.destroy());
  });
  return {
    url: `${proxy.url}/mcp`,
    warmUp: () => mesh.agent.invoke('test_logging_tool'),
    directCalls: () => directCallsAt(mesh.service('gateway')),
    async stop() {
      await Promise.all([proxy.close(), publisher.close(), mesh.stop()]);
    },
  };
}
