import { Controller } from '@nestjs/common';
import { type Actor, AdminTrail, CATALOG_BUCKET, FILES_BUCKET, Operation } from '#mesh-state';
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

interface KvMessage {
  key: string;
  value: Buffer;
  sequence: number;
}

@Controller()
export class BackupController {
  constructor(
    private readonly storage: Storage,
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
   * A cursor is a sequence in the catalog and, once that is read to its end, one among the files.
   * Files are stored before their version, so reading them last misses none.
   */
  private async *entriesAfter(
    cursor: string,
  ): AsyncGenerator<{ entry: BackupEntry; cursor: string }> {
    const [inCatalog = 0, inFiles] = cursor.split('.').map(Number);
    if (inFiles === undefined) {
      for await (const change of this.changes(CATALOG_BUCKET, inCatalog)) {
        yield { entry: catalogEntry(change), cursor: String(change.sequence) };
      }
    }
    for await (const { key, value, sequence } of this.changes(FILES_BUCKET, inFiles ?? 0)) {
      const entry = { kind: 'file', id: key, content: value.toString('base64') } as const;
      yield { entry, cursor: `${inCatalog}.${sequence}` };
    }
  }

  /** Straight from the stream's leader: the watched copy lacks retired versions. */
  private async *changes(bucket: string, after: number): AsyncGenerator<KvMessage> {
    const { streams } = await this.storage.manager();
    const prefix = `$KV.${bucket}.`;
    const nextAfter = (sequence: number) => {
      const next = { seq: sequence + 1, next_by_subj: `${prefix}>` };
      return streams.getMessage(`KV_${bucket}`, next);
    };
    for (let message = await nextAfter(after); message; message = await nextAfter(message.seq)) {
      const key = message.subject.slice(prefix.length);
      yield { key, value: Buffer.from(message.data), sequence: message.seq };
    }
  }
}

function catalogEntry({ key, value }: KvMessage): BackupEntry {
  const kind = BACKUP_KINDS.find((known) => key.startsWith(`${known}.`));
  if (kind) return { kind, id: key.slice(kind.length + 1), content: value.toString() };
  throw SkillbusError.of(
    'CONFLICT',
    `The catalog holds ${key}, which this release could not restore. ` +
      'Make the backup with the release of Skillbus that wrote it, or a later one.',
  );
}
