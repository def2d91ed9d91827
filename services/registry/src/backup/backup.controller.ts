import { Controller } from '@nestjs/common';
import {
  AccountStore,
  type Actor,
  AdminTrail,
  type BucketChange,
  Catalog,
  CATALOG_BUCKET,
  changesIn,
  FILES_BUCKET,
  Operation,
} from '#mesh-state';
import {
  BACKUP_KINDS,
  type BackupEntry,
  type BackupPage,
  fitsInPage,
  type ParsedRequest,
  sizeOfEntry,
  SkillbusError,
} from '#protocol';
import { Storage } from '#service-kit';

@Controller()
export class BackupController {
  constructor(
    private readonly storage: Storage,
    private readonly catalog: Catalog,
    private readonly accounts: AccountStore,
    private readonly trail: AdminTrail,
  ) {}

  /** Every page is recorded, since any of them can be asked for alone. */
  @Operation('backup')
  async page(actor: Actor, { after = '0' }: ParsedRequest<'backup'>): Promise<BackupPage> {
    const at = new Date().toISOString();
    const { entries, next } = await this.read(after);
    const details = { after, entries: entries.length };
    await this.trail.record(actor, { action: 'backup', details });
    return { at, entries, next };
  }

  private async read(after: string): Promise<Omit<BackupPage, 'at'>> {
    const entries: BackupEntry[] = [];
    let bytes = 0;
    let next = after;
    for await (const { entry, cursor } of this.entriesAfter(after)) {
      bytes += sizeOfEntry(entry);
      if (!fitsInPage({ entries: entries.length + 1, bytes })) return { entries, next };
      entries.push(entry);
      next = cursor;
    }
    return { entries };
  }

  /**
   * A cursor is a sequence in the catalog and, once that is read to its end, one among the files,
   * and then one among the accounts. Files are stored before their version, so none is missed.
   * The catalog is read from the broker, as the watched copy lacks retired versions.
   */
  private async *entriesAfter(
    cursor: string,
  ): AsyncGenerator<{ entry: BackupEntry; cursor: string }> {
    const [inCatalog = 0, inFiles, inAccounts] = cursor.split('.').map(Number);
    if (inFiles === undefined) {
      for await (const change of changesIn(this.storage, CATALOG_BUCKET, inCatalog)) {
        yield { entry: catalogEntry(change), cursor: String(change.sequence) };
      }
    }
    if (inAccounts === undefined) {
      const files = changesIn(this.storage, FILES_BUCKET, inFiles ?? 0);
      for await (const { key, value, sequence } of files) {
        const entry = { kind: 'file', id: key, content: value.toString('base64') } as const;
        yield { entry, cursor: `${inCatalog}.${sequence}` };
      }
    }
    if (!this.catalog.hasConnections) return;
    for await (const { key, value, sequence } of this.accounts.sealedEntries('>', inAccounts)) {
      const entry = { kind: 'account', id: key, content: value.toString() } as const;
      yield { entry, cursor: `${inCatalog}.0.${sequence}` };
    }
  }
}

function catalogEntry({ key, value }: BucketChange): BackupEntry {
  const kind = BACKUP_KINDS.find((known) => key.startsWith(`${known}.`));
  if (kind) return { kind, id: key.slice(kind.length + 1), content: value.toString() };
  throw SkillbusError.of(
    'CONFLICT',
    `The catalog holds ${key}, which this release could not restore. ` +
      'Make the backup with the release of Skillbus that wrote it, or a later one.',
  );
}
