import { Matches } from 'class-validator';
import { ServiceConfig } from '#runtime';

export class AuditConfig extends ServiceConfig {
  @Matches(/^(?!\w+:\/\/|:memory:)./, {
    message: '$property must be the path of a SQLite file, such as /var/lib/skillbus/audit.db',
  })
  auditDatabase = '';
}
