import { z } from 'zod';
import {
  BACKUP_KINDS,
  BACKUP_PAGE,
  type BackupPage,
  type RestoreEntry,
  type RestoreResult,
} from '../backup.js';
import { list, matching, structure, time } from './fields.js';
import { operation, output } from './operation.js';

const common = { service: 'registry', roles: ['admin'], repeatable: true } as const;

const entry = structure<RestoreEntry>(
  z.object({
    kind: z.enum(BACKUP_KINDS),
    id: z.string().regex(/^(?=.{1,512}$)[\w-]+(\.[\w-]+)*$/),
    content: z.string(),
    ending: z
      .object({ revoked_at: time, expires_at: time, replaced_by: z.string() })
      .partial()
      .optional(),
  }),
  `{kind, id, content}, of the kinds ${BACKUP_KINDS.join(', ')}`,
);

export const BACKUP = {
  backup: operation({
    ...common,
    summary: 'Get one page of everything that the registry stores.',
    request: {
      after: matching(
        /^\d{1,15}(\.\d{1,15}){0,2}$/,
        'the "next" of an earlier page. Leave it out for the first page',
      )
        .optional()
        .describe('Where to continue.'),
    },
    output: output<BackupPage>('`{at, entries, next?}`.'),
  }),

  restore: operation({
    ...common,
    summary: 'Put entries of a backup into the registry.',
    request: {
      entries: list(entry, { max: BACKUP_PAGE.entries }).describe('As `backup` gave them.'),
      dry_run: z.boolean().default(false).describe('Say what would happen, and store nothing.'),
      overwrite: z
        .boolean()
        .default(false)
        .describe("Where traffic, guards or rules differ, prefer the backup's to the mesh's."),
    },
    output: output<{ results: RestoreResult[] }>('`{results}`: the `outcome` of each entry.'),
  }),
};
