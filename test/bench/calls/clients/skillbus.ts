import { randomUUID } from 'node:crypto';
import { connect as connectNats, headers as natsHeaders } from '@nats-io/transport-node';
import { connect } from '#client';
import { inboxPrefixOf, keyIdOf, type Reply, namedHeaders } from '#protocol';
import { type Call, CALL_TIMEOUT_MS, type Output, READ } from '../workload.js';
import { postTo } from './http.js';

export interface SkillTarget {
  url: string;
  key: string;
  skill: string;
  /** Only `httpClient` sends it. */
  userToken?: string;
}

/** Our own client, which packs the calls of one moment into one message. */
export async function typescriptClient({ url, key, skill }: SkillTarget): Promise<Call> {
  const skillbus = await connect({ url, key });
  return async (input) => outputOf(await skillbus.invoke<Output>(skill, input));
}

/** One request for each call, as a stock NATS client in any language sends it. */
export async function natsClient({ url, key, skill }: SkillTarget): Promise<Call> {
  const inboxPrefix = inboxPrefixOf(keyIdOf(key)!);
  const connection = await connectNats({
    servers: url.split(','),
    token: key,
    inboxPrefix,
    // Otherwise it captures a stack for each request.
    noAsyncTraces: true,
  });
  return async (input) => {
    const headers = natsHeaders();
    headers.set('Authorization', `Bearer ${key}`);
    if (skill !== READ) headers.set('Idempotency-Key', randomUUID());
    const options = { headers, timeout: CALL_TIMEOUT_MS };
    const reply = await connection.request(
      `skills.invoke.${skill}`,
      JSON.stringify(input),
      options,
    );
    return outputOf(reply.json());
  };
}

export function httpClient({ url, key, skill, userToken }: SkillTarget): Call {
  const post = postTo(
    `${url}/v1/invoke/${skill}`,
    namedHeaders({ authorization: `Bearer ${key}`, userToken }),
  );
  return async (input) => {
    const { text } = await post(input, skill === READ ? {} : { 'idempotency-key': randomUUID() });
    return outputOf(JSON.parse(text) as Reply<Output>);
  };
}

function outputOf(reply: Reply<Output>): Output {
  if (!reply.ok) throw new Error(reply.error.message);
  return reply.output;
}
