import { allows, destinationOf, type HostRule, isSecureUrl, parseHostRule } from '#service-kit';

/** Why an end user's token may not be sent to this address. `hosts` are those of its connection. */
export function tokenFaultAt(url: URL, hosts: string[]): string | undefined {
  const rules = rulesIn(hosts);
  const destination = destinationOf(url);
  if (!allows(rules, destination)) {
    return "It would send the user's token to a host that is not in its connection's --hosts.";
  }
  const withPorts = rules.filter(({ port }) => port !== undefined);
  if (isSecureUrl(url.href) || allows(withPorts, destination)) return undefined;
  return "It would send the user's token without TLS, to a port that is not in its connection's --hosts.";
}

/** Code could send the token to any host that it reaches. */
export function tokenFaultWith(
  reach: { hosts: HostRule[]; rawSockets: boolean },
  hosts: string[],
): string | undefined {
  const rules = rulesIn(hosts);
  if (!reach.rawSockets && reach.hosts.every((rule) => allows(rules, rule))) return undefined;
  return "The user's token may go only to its connection's --hosts, and `network` reaches others.";
}

function rulesIn(hosts: string[]): HostRule[] {
  return hosts.flatMap((host) => parseHostRule(host) ?? []);
}
