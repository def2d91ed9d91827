import { type HttpImplementation, namesIn, templatesOf } from '#contract';
import type { HostPolicy } from '../policy/host-policy.js';
import type { Provenance, SecretValues } from '../skill-runner.js';
import { renderHeaders } from './build-request.js';
import { buildUrl } from './build-url.js';
import { checkTargets, secretsOf } from './destinations.js';

const SAMPLE_VALUE = 'x';

/** Throws `RunFailed` if no call could go where the skill points. Input never chooses a host. */
export function checkHosts(
  http: HttpImplementation,
  given: SecretValues,
  tokenHosts: string[] | undefined,
  provenance: Provenance,
  policy: HostPolicy,
): void {
  const fields = namesIn(templatesOf(http), 'field').map((name) => [name, SAMPLE_VALUE] as const);
  const values = { ...given, input: Object.fromEntries(fields), user: SAMPLE_VALUE };
  const targets = {
    url: buildUrl(http.url, values),
    hostHeader: renderHeaders(http.headers, values).host,
    tokenUrl: http.oauth && buildUrl(http.oauth.token_url, values),
  };
  checkTargets(secretsOf(http, tokenHosts), targets, provenance, policy);
}
