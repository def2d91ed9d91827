import { parseTemplate, RAW_SOCKETS, traitsOf } from '#contract';
import type { Advice, Subject } from './advice.js';

export function* noOwner({ contract }: Subject): Generator<Advice> {
  if (contract.owner !== undefined) return;
  yield { at: ['owner'], message: 'There is no `owner`. Name the team to tell when it fails.' };
}

export function* inferredWrite(subject: Subject): Generator<Advice> {
  if (subject.contract.effect !== 'write' || subject.isWritten('effect')) return;
  const message =
    'There is no `effect`, so it is taken for a write: users must confirm it, and it is seldom retried. Say `effect: read` or `effect: write`.';
  yield { at: ['effect'], message };
}

/** A pipeline's caller needs the permissions of its steps. */
export function* openWrite({ contract }: Subject): Generator<Advice> {
  const { effect, permissions, domain } = contract;
  if (effect !== 'write' || permissions.length > 0 || traitsOf(contract).composite) return;
  const message = `This write has no \`permissions\`, so every agent's key may call it. Name one, such as \`permissions: [${domain}:write]\`.`;
  yield { at: ['permissions'], message };
}

/** A skill that only computes has no upstream to lose, a pipeline's steps have their own, and a job can have none. */
export function* noFallback({ contract }: Subject): Generator<Advice> {
  const { effect, fallback, network, mode } = contract;
  if (effect !== 'read' || fallback.length > 0 || traitsOf(contract).composite) return;
  if (mode === 'job' || (traitsOf(contract).hasCode && network.length === 0)) return;
  const message =
    'This read has no `fallback`, so it fails whenever its upstream does. `fallback: { cache: 1h }` answers with the last good result.';
  yield { at: ['fallback'], message };
}

export function* hardCodedHosts({ contract }: Subject): Generator<Advice> {
  const { implementation: http, network } = contract;
  const cure = 'Name it by a variable, such as ${API_URL}, so that each environment has its own.';
  const urls = http.kind === 'http' ? { url: http.url, token_url: http.oauth?.token_url } : {};
  for (const [key, url = ''] of Object.entries(urls)) {
    // Without any user and password before it.
    const [, host] = /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/i.exec(url) ?? [];
    if (host === undefined || !isLiteral(host)) continue;
    const at = key === 'url' ? ['http', key] : ['http', 'oauth', key];
    yield { at, message: `The host ${host} is hard-coded. ${cure}` };
  }
  for (const [index, host] of network.entries()) {
    if (host.startsWith(RAW_SOCKETS) || !isLiteral(host)) continue;
    yield { at: ['network', index], message: `The host ${host} is hard-coded. ${cure}` };
  }
}

function isLiteral(template: string): boolean {
  return parseTemplate(template).every(({ kind }) => kind === 'text');
}

export function* tightTimeout({ contract }: Subject): Generator<Advice> {
  const { timeout_ms, total_timeout_ms = Infinity, retries } = contract;
  if (traitsOf(contract).composite) return;
  const needed = timeout_ms * (retries + 1);
  if (retries === 0 || total_timeout_ms > needed) return;
  yield {
    at: ['total_timeout_ms'],
    message: `\`total_timeout_ms\` cannot fit ${retries + 1} attempts of ${timeout_ms} ms and the pauses between them. Raise it above ${needed}, or lower \`timeout_ms\` or \`retries\`.`,
  };
}
