import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { listOf, matching, ServiceConfig, wholeNumber } from '#service-kit';

const hostName = matching(
  /^(\*\.)?[\w-]+(\.[\w-]+)*$/,
  'must be host names with no scheme or port, such as skills.example.com or *.example.com, ' +
    'separated by commas',
);

const addressRange = matching(
  (text) => isIP(text) !== 0 || (ipaddr.isValidCIDR(text) && !text.endsWith('/0')),
  'must be addresses or ranges such as 10.0.0.0/8, separated by commas',
);

/** @settings Gateway */
export class GatewayConfig extends ServiceConfig.with({
  /** The names under which it is reached, such as `skills.example.com,*.svc.cluster.local`. */
  gatewayHosts: listOf(hostName).default([]),
  /** A PEM certificate with its chain, to serve HTTPS. A renewed one is taken up without a restart. */
  tlsCertFile: z.string().optional(),
  /** The key of that certificate. */
  tlsKeyFile: z.string().optional(),
  /** How many requests without a valid key each gateway takes from one address in a minute. */
  keylessPerMinute: wholeNumber(1).default(600),
  /** The addresses or ranges of your proxies, such as `10.0.0.0/8`. Their `X-Forwarded-For` is believed. */
  trustedProxies: listOf(addressRange).default([]),
}) {}
