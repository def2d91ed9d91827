import { ValidateBy } from 'class-validator';
import { keyIdOf } from '#protocol';
import { IsFlag, ServiceConfig } from '#runtime';

export class RegistryConfig extends ServiceConfig {
  /** The first admin key, from which all others are made. */
  @ValidateBy({
    name: 'isKey',
    validator: {
      validate: (value: string) => keyIdOf(value) !== undefined,
      defaultMessage: () =>
        '$property must be set to a key, sb_<id>_<secret>, with a secret of 16 characters or ' +
        'more. Make one with: echo "sb_admin_$(openssl rand -hex 24)"',
    },
  })
  adminKey = '';

  /** Set by `skillbus dev`: an executor's edited folder replaces its published version. */
  @IsFlag()
  devMode = false;
}
