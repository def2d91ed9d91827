import { keyIdOf } from '#protocol';
import { IsFlag, IsWholeNumber, Satisfies, ServiceConfig } from '#runtime';

export class RegistryConfig extends ServiceConfig {
  /** The first admin key, from which all others are made. */
  @Satisfies(
    (value) => keyIdOf(String(value)) !== undefined,
    '$property must be set to a key, sb_<id>_<secret>, with a secret of 16 characters or ' +
      'more. Make one with: echo "sb_admin_$(openssl rand -hex 24)"',
  )
  adminKey = '';

  /** How long a version may be without an executor, as in a restart, before the record changes. */
  @IsWholeNumber(0, 3_600_000)
  executorGraceMs = 30_000;

  /** Set by `skillbus dev`: an executor's edited folder replaces its published version. */
  @IsFlag()
  devMode = false;
}
