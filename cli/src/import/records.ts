import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { glob } from 'tinyglobby';
import { z } from 'zod';
import type { Draft } from '#authoring/importers';
import { mapValues, parseJson } from '#json';
import { CliError } from '../failure.js';

/** A dot file is no part of a skill's digest. */
export const RECORD_FILE = '.imported.json';

const RECORD = z.object({
  format: z.literal(1),
  source: z.string(),
  id: z.string(),
  name: z.string(),
  /** As the import wrote them, line by line so that version control shows what changed. */
  files: z.record(z.string(), z.array(z.string())),
});

/** What an import left in a skill's folder, so that the next one can recognize people's edits. */
export interface ImportRecord extends Pick<Draft, 'id' | 'name' | 'files'> {
  source: string;
  path: string;
}

export function recordText(source: string, { id, name, files }: Draft): string {
  const lines = mapValues(files, (text) => text.split('\n'));
  const record: z.infer<typeof RECORD> = { format: 1, source, id, name, files: lines };
  return `${JSON.stringify(record, undefined, 1)}\n`;
}

/** At any depth, since people move folders. */
export async function readRecords(out: string): Promise<ImportRecord[]> {
  const ignore = ['**/node_modules/**', '**/deprecated/**'];
  const paths = await glob(`**/${RECORD_FILE}`, { cwd: out, absolute: true, ignore });
  const records: ImportRecord[] = [];
  for (const path of paths.sort()) {
    const parsed = parseJson(await readFile(path));
    const { data } = RECORD.safeParse(parsed.ok && parsed.value);
    if (!data)
      throw new CliError(`${path} is damaged, or from a newer Skillbus. Restore it, or remove it.`);
    const files = mapValues(data.files, (lines) => lines.join('\n'));
    records.push({ ...data, path: dirname(path), files });
  }
  return records;
}
