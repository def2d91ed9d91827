import { z } from 'zod';
import {
  type Environment,
  httpUrl,
  matching,
  oneOf,
  refuseSettings,
  S3_LOCATION,
  S3_SETTINGS,
  s3Problems,
  ServiceConfig,
  wholeNumber,
} from '#service-kit';
import { isPostgresUrl } from './database/database.js';
import { WEBHOOK_FORMATS, type WebhookFormat } from './notices/webhook-formats.js';

/** A Standard Webhooks secret of 24 bytes or more, or plain text that is not easily guessed. */
const SECRET = /^(whsec_[A-Za-z0-9+/]{32,}={0,2}|(?!whsec_).{16,})$/;

/** A mistyped address must not pass for a path: it would become a file, named with its password. */
const PATH = /^(?!\w*:|.*:\/\/|.*\b(host|password)=)./i;
/** With a bare / ? or # in the password, a part of it would be taken for the host, and be logged. */
const WHOLE_USER_INFO = /^\w+:\/\/[^/?#]*([/?][^@#]*)?$/;

function isDatabase(value: string): boolean {
  if (!isPostgresUrl(value)) return PATH.test(value);
  return WHOLE_USER_INFO.test(value) && URL.canParse(value);
}

/** @settings Audit */
export class AuditConfig extends ServiceConfig.with({
  /** The path of a SQLite file, or `postgres://user:password@host/database`. */
  auditDatabase: matching(
    isDatabase,
    'must be the path of a SQLite file, such as /var/lib/skillbus/audit.db, or ' +
      'postgres://user:password@host/database with its special characters percent-encoded',
  ),
  /** A folder, or `s3://bucket/prefix`. Without it, every record stays in the database. */
  auditArchive: matching(
    (place) => S3_LOCATION.test(place) || PATH.test(place),
    'must be the path of a folder, or s3://bucket/prefix',
  ).optional(),
  /** The age at which a record moves to the archive. */
  auditRetentionDays: wholeNumber(1, 36_500).default(30),
  ...S3_SETTINGS,
  /** Where [notices](../guides/notices.md) are posted. It is never logged. */
  webhookUrl: httpUrl('must be an http:// or https:// URL with no user or password').optional(),
  /** The form of each notice: plain JSON, or a message for a chat service. */
  webhookFormat: oneOf(Object.keys(WEBHOOK_FORMATS) as WebhookFormat[]).default('json'),
  /**
   * Signs each request, and is required for the format `json`. It is `whsec_` and 24 or more bytes
   * in base64, or text of 16 characters or more.
   */
  webhookSecret: z.string().optional(),
  /** How many failed calls in a row open an incident. */
  incidentFailures: wholeNumber(2, 1000).default(5),
  /** How long a failing skill must be healthy before its incident ends. */
  incidentRecoveryMs: wholeNumber(0, 86_400_000).default(60_000),
}) {
  constructor(env?: Environment) {
    super(env);
    const problems = [...s3Problems(this, this.auditArchive), ...webhookProblems(this)];
    if (problems.length > 0) refuseSettings(problems);
  }
}

/** A chat service has a secret in its URL. A JSON receiver has only the signature. */
function* webhookProblems(config: AuditConfig): Generator<[keyof AuditConfig, string]> {
  const { webhookUrl, webhookFormat, webhookSecret } = config;
  const isValid = webhookSecret ? SECRET.test(webhookSecret) : webhookFormat !== 'json';
  if (webhookUrl === undefined || isValid) return;
  yield [
    'webhookSecret',
    'must be set for the webhook, to whsec_ and 24 or more bytes in base64, or to text of 16 ' +
      'characters or more. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  ];
}
