import { MEBIBYTE } from '#protocol';
import {
  Config,
  type Environment,
  matching,
  refuseSettings,
  S3_LOCATION,
  S3_SETTINGS,
  s3Problems,
  wholeNumber,
} from '#service-kit';

const DAY_MS = 24 * 60 * 60 * 1000;

/** @settings Attachments */
export class AttachmentConfig extends Config.with({
  /** The largest [attachment](attachments.md). Give all routers the same settings. */
  maxAttachmentBytes: wholeNumber(1, 65_536 * MEBIBYTE).default(1024 * MEBIBYTE),
  /** How much one caller may have stored, for all of its end users together. */
  attachmentQuotaBytes: wholeNumber(1).default(4096 * MEBIBYTE),
  /** How long an attachment is kept after its upload, unless a call needs it for longer. */
  attachmentTtlMs: wholeNumber(1000, 365 * DAY_MS).default(DAY_MS),
  /** `s3://bucket/prefix`, to keep their bytes there. @default the broker */
  attachmentStore: matching(S3_LOCATION, 'must be s3://bucket/prefix').optional(),
  ...S3_SETTINGS,
}) {
  constructor(env?: Environment) {
    super(env);
    const problems = [...s3Problems(this, this.attachmentStore)];
    if (problems.length > 0) refuseSettings(problems);
  }
}
