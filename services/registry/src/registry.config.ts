import { z } from 'zod';
import { LONGEST_SIGN_IN_MS } from '#mesh-state';
import { keyIdOf } from '#protocol';
import { flag, listOf, matching, ServiceConfig, storeLimit, wholeNumber } from '#service-kit';

/** @settings Sign-in */
const SIGN_IN = {
  /** How long a person stays signed in, and so how long a change of their groups can go unseen. */
  sessionMs: wholeNumber(1000, 86_400_000).default(28_800_000),
  /** How long an MCP client stays signed in. The person's groups are read again only after that. */
  mcpSignInMs: wholeNumber(1000, LONGEST_SIGN_IN_MS).default(604_800_000),
  /** How long an MCP client's access token lasts before the client must refresh it. */
  mcpTokenMs: wholeNumber(1000, 3_600_000).default(900_000),
  /** A `User-Token` must have one of these as its `aud`. @default the mesh's client id */
  userTokenAudiences: listOf(z.string()).optional(),
  /** The identity provider: the address under which `/.well-known/openid-configuration` is. */
  oidcIssuer: z.string().optional(),
  /** The id that the provider gave the mesh. */
  oidcClientId: z.string().optional(),
  /** Sent as `client_secret_basic`. A public client has none. */
  oidcClientSecret: z.string().optional(),
  /** The scopes to ask for besides `openid`. Add `groups` if your provider needs it. */
  oidcScopes: listOf(z.string()).default(['profile', 'email']),
  /** The claim that names a verified user to skills. Where it is missing, `sub` does. */
  oidcUserClaim: z.string().default('email'),
  /** A claim, or a path such as `realm_access.roles`, in the ID token or else in the user info. */
  oidcGroupsClaim: z.string().default('groups'),
  /** JSON that gives the `roles`, `domains` and `permissions` of each group. */
  oidcGroups: z.string().optional(),
};

/** @settings Store limits */
const STORE_LIMITS = {
  /** For versions, releases, keys and sessions. */
  catalogBytes: storeLimit('catalog'),
  /** For the files of published skills. */
  filesBytes: storeLimit('files'),
  /** For approvals, which are kept for two hours or until they expire. */
  approvalsBytes: storeLimit('approvals'),
  /** For end users' tokens. It is reserved only once a connection is used. */
  connectionsBytes: storeLimit('connections'),
  /** For idempotency keys and outcomes, which are kept for a day. All partitions share it. */
  writesBytes: storeLimit('writes'),
  /** For the bytes of attachments, unless they are in S3. It is set aside at the first upload. */
  attachmentsBytes: storeLimit('attachments'),
  /** For jobs, which are kept for a day after they end, and for pipelines that are under way. */
  runsBytes: storeLimit('runs'),
};

/** @settings Registry */
export class RegistryConfig extends ServiceConfig.with({
  /** The first admin key. Make one with `echo "sb_admin_$(openssl rand -hex 24)"`. */
  adminKey: matching(
    (key) => keyIdOf(key) !== undefined,
    'must be set to a key, sb_<id>_<secret>, with a secret of 16 characters or more. ' +
      'Make one with: echo "sb_admin_$(openssl rand -hex 24)"',
  ),
  /** How long a version may be without an executor, as in a restart, before its release changes. */
  executorGraceMs: wholeNumber(0, 3_600_000).default(30_000),
  /** Whether what a key publishes waits for [a second person](../guides/reviews.md). */
  requireReview: flag().default(false),
  ...SIGN_IN,
  ...STORE_LIMITS,
}) {}
