import { lookup as systemLookup, type LookupAddress } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Inject, Injectable } from '@nestjs/common';
import {
  addressFault,
  type Destination,
  ENVIRONMENT,
  type Environment,
  type HostRule,
  hostRulesIn,
  withoutBrackets,
} from '#service-kit';
import type { SkillVariables } from '../config.js';
import { PolicyError } from './policy-error.js';

const BINDING_PREFIX = 'SKILLBUS_HOSTS_FOR_';

export function bindingVariable(secret: string): string {
  return BINDING_PREFIX + secret;
}

/** What the operator says about hosts: which are allowed, and where each secret may go. */
@Injectable()
export class HostPolicy {
  readonly allowed: HostRule[];
  private readonly bindings = new Map<string, HostRule[]>();

  constructor(@Inject(ENVIRONMENT) env: Environment & SkillVariables) {
    this.allowed = hostRulesIn(env, 'SKILLBUS_ALLOWED_HOSTS');
    for (const variable of Object.keys(env).filter((name) => name.startsWith(BINDING_PREFIX))) {
      this.bindings.set(variable, hostRulesIn(env, variable));
    }
  }

  /** Undefined when the secret is not bound. */
  hostsFor(secret: string): HostRule[] | undefined {
    return this.bindings.get(bindingVariable(secret));
  }

  /** For a host that is an address, since nothing looks that up. */
  literalFault(destination: Destination): string | undefined {
    const address = withoutBrackets(destination.host);
    return isIP(address) ? addressFault(destination, address, this.allowed) : undefined;
  }

  /** The socket connects to the very addresses that were checked, so DNS cannot change its mind. */
  lookupFor(destination: Destination, lookup: LookupFunction = systemLookup): LookupFunction {
    const faultOf = ({ address }: LookupAddress) =>
      addressFault(destination, address, this.allowed);
    return (hostname, options, callback) => {
      lookup(hostname, { ...options, all: true }, (error, found) => {
        const addresses = error ? [] : (found as LookupAddress[]);
        const usable = addresses.filter((address) => faultOf(address) === undefined);
        const [first] = usable;
        if (first) callback(null, options.all ? usable : first.address, first.family);
        else callback(error ?? new PolicyError(addresses.map(faultOf)[0]), '');
      });
    };
  }
}
