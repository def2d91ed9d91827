import { IsIn, IsOptional, Matches, ValidateBy, ValidateIf } from 'class-validator';
import { IsWholeNumber, ServiceConfig } from '#runtime';
import { WEBHOOK_FORMATS, type WebhookFormat } from './notices/webhook-request.js';

/** A Standard Webhooks secret of 24 bytes or more, or plain text that is not easily guessed. */
const SECRET = /^(whsec_[A-Za-z0-9+/]{32,}={0,2}|(?!whsec_).{16,})$/;

export class AuditConfig extends ServiceConfig {
  @Matches(/^(?!\w+:\/\/|:memory:)./, {
    message: '$property must be the path of a SQLite file, such as /var/lib/skillbus/audit.db',
  })
  auditDatabase = '';

  @IsOptional()
  @ValidateBy({
    name: 'isWebhookUrl',
    validator: {
      validate: (value: string) =>
        /^https?:\/\/[^\s@/]+(\/\S*)?$/.test(value) && URL.canParse(value),
      defaultMessage: () => '$property must be an http:// or https:// URL with no user or password',
    },
  })
  webhookUrl?: string;

  @IsIn(WEBHOOK_FORMATS)
  webhookFormat: WebhookFormat = 'json';

  /** Slack and DingTalk have a secret in their URL. A JSON receiver has only the signature. */
  @ValidateIf(
    (config: AuditConfig) =>
      config.webhookUrl !== undefined &&
      (config.webhookFormat === 'json' || config.webhookSecret !== undefined),
  )
  @Matches(SECRET, {
    message:
      '$property must be set for the webhook, to whsec_ and 24 or more bytes in base64, or to ' +
      'text of 16 characters or more. Make one with: echo "whsec_$(openssl rand -base64 32)"',
  })
  webhookSecret?: string;

  /** How many failed calls in a row open an incident. */
  @IsWholeNumber(2, 1000)
  incidentFailures = 5;

  /** How long a failing skill must be out of trouble before its incident ends. */
  @IsWholeNumber(0, 86_400_000)
  incidentRecoveryMs = 60_000;
}
