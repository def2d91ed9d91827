import type { Skillbus } from '#client';
import { type BackupEntry, unwrap } from '#protocol';
import type { Backup } from './backup-file.js';

export async function takeBackup(client: Skillbus): Promise<Backup> {
  const reply = await client.send('backup', {});
  const first = unwrap(reply);
  const entries = new Map<string, BackupEntry>();
  let page = first;
  for (;;) {
    for (const entry of page.entries) entries.set(`${entry.kind} ${entry.id}`, entry);
    if (page.next === undefined) break;
    page = await client.request('backup', { after: page.next });
  }
  return {
    created_at: first.at,
    request_id: reply.meta.request_id,
    entries: [...entries.values()].filter(({ kind, content }) => kind === 'file' || content !== ''),
  };
}
