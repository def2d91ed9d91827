import { type HttpImplementation, namesIn, templatesOf } from '#contract';
import { allows, destinationOf } from '#service-kit';
import { bindingVariable, type HostPolicy } from '../policy/host-policy.js';
import { tokenFaultAt } from '../policy/token-hosts.js';
import { failed, RunFailed } from '../run-failed.js';
import type { Provenance } from '../skill-runner.js';

export interface Targets {
  url: URL;
  /** A `Host` header of the skill's own, which picks the site behind a shared address. */
  hostHeader?: string;
  tokenUrl?: URL;
}

export interface SecretsUsed {
  /** By name, like `ofOauth`. */
  sent: string[];
  ofOauth?: string[];
  /** If the end user's token is sent too: the hosts of its connection. */
  tokenHosts?: string[];
}

/** An access token is worth as much as the secret that it was issued for, so that counts as sent. */
export function secretsOf(http: HttpImplementation, tokenHosts?: string[]): SecretsUsed {
  return {
    sent: namesIn(templatesOf(http), 'secret'),
    ofOauth: namesIn(Object.values(http.oauth ?? {}), 'secret'),
    tokenHosts,
  };
}

/**
 * Ends the run unless the skill and its secrets may go everywhere that it is about to go.
 * Redirects stay within an origin, so they need no check of their own.
 */
export function checkTargets(
  { sent, ofOauth = [], tokenHosts }: SecretsUsed,
  { url, hostHeader, tokenUrl }: Targets,
  provenance: Provenance,
  policy: HostPolicy,
): void {
  const check = (target: URL, secrets: string[]): void => {
    const fault =
      faultOf(target, secrets, provenance, policy) ??
      (tokenHosts && tokenFaultAt(target, tokenHosts));
    if (fault !== undefined) throw refused(fault);
  };
  check(url, sent);
  if (tokenUrl) check(tokenUrl, ofOauth);
  if (hostHeader === undefined || (provenance === 'folder' && !tokenHosts)) return;
  const site = `${url.protocol}//${hostHeader}`;
  if (!/^[\w.:[\]-]+$/.test(hostHeader) || !URL.canParse(site)) {
    throw refused('Its Host header is not a host.');
  }
  check(new URL(site), sent);
}

/** Callers read this, so it names settings and never the host, which a secret may be part of. */
function faultOf(
  url: URL,
  secrets: string[],
  provenance: Provenance,
  policy: HostPolicy,
): string | undefined {
  const destination = destinationOf(url);
  if (provenance === 'api' && !allows(policy.allowed, destination)) {
    return 'It was published through the API, and its host is not in SKILLBUS_ALLOWED_HOSTS.';
  }
  for (const secret of secrets) {
    const bound = policy.hostsFor(secret);
    if (bound ? !allows(bound, destination) : provenance === 'api') {
      return `It would send the secret ${secret} to a host that is not in ${bindingVariable(secret)}.`;
    }
  }
  if (policy.literalFault(destination) === undefined) return undefined;
  return 'Its host is a link-local address that is not in SKILLBUS_ALLOWED_HOSTS.';
}

export function refused(fault: string): RunFailed {
  const message = `The skill's executor refuses it. ${fault} An operator must allow that.`;
  return new RunFailed(failed('cannot_start', 'no', message, fault));
}
