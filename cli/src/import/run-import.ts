import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type Draft,
  type Files,
  type Import,
  ImportError,
  type ImportOptions,
  MAX_CONTRACT_BYTES,
  reimport,
} from '#authoring/importers';
import { CliError } from '../failure.js';
import { type JsonOption, printJson } from '../terminal/output.js';
import { readText } from './read-text.js';
import { type ImportRecord, readRecords, RECORD_FILE, recordText } from './records.js';
import { type Outcome, printReport, type Report } from './report.js';

export interface CommonOptions extends JsonOption {
  out: string;
  domain?: string;
  prefix?: string;
  dryRun?: boolean;
}

interface RunOptions extends CommonOptions {
  /** A skill whose source has changed is reported, and left as it is. */
  holdsChanges?: boolean;
  advice?: string;
}

interface Plan {
  outcome: Outcome;
  /** What to write into its folder. */
  files?: Files;
}

/** Runs an importer, compares its drafts with the folder, writes them and reports. */
export async function runImport(
  label: string,
  options: RunOptions,
  importer: (options: ImportOptions) => Import,
): Promise<void> {
  const out = resolve(options.out);
  const records = await readRecords(out);
  const recordsOf = (source: string): ImportRecord[] =>
    records.filter((each) => each.source === source);
  const earlierNames = (source: string): Map<string, string> =>
    new Map(recordsOf(source).map(({ id, name }) => [id, name]));
  let imported: Import;
  try {
    imported = importer({ domain: options.domain, prefix: options.prefix, earlierNames });
  } catch (error) {
    throw error instanceof ImportError ? new CliError(`${label}: ${error.message}`) : error;
  }

  const { source, drafts, skipped, ids, settings, connections } = imported;
  const earlier = new Map(recordsOf(source).map((record) => [record.id, record]));
  const skills: Outcome[] = [];
  for (const draft of drafts) {
    const record = earlier.get(draft.id);
    const { outcome, files } = record ? planAgain(draft, record, options) : planFirst(draft, out);
    if (files && !options.dryRun)
      await write(outcome.path, { ...files, [RECORD_FILE]: recordText(source, draft) });
    skills.push(outcome);
  }
  for (const { id, name, path } of earlier.values()) {
    if (ids && !ids.includes(id)) skills.push({ id, name, path, status: 'gone', notes: [] });
  }

  const ok =
    drafts.length > 0 && !skills.some(({ status }) => status === 'held' || status === 'refused');
  if (!ok) process.exitCode = 1;
  const report: Report = {
    ok,
    skills,
    skipped,
    settings,
    connections,
    advice: options.advice ?? imported.advice,
  };
  if (options.json) printJson(report);
  else printReport(report, options);
}

function planFirst({ id, name, folder, files, permission, notes }: Draft, out: string): Plan {
  const skill = { id, name, path: join(out, folder), notes };
  const isTaken = ['skill.md', ...Object.keys(files)].some((file) =>
    existsSync(join(skill.path, file)),
  );
  if (!isTaken) return { outcome: { ...skill, status: 'added', permission }, files };
  const reason = 'Its folder holds a skill from elsewhere. Give --prefix, or another --out.';
  return { outcome: { ...skill, status: 'refused', reason } };
}

function planAgain(draft: Draft, { path, files: base }: ImportRecord, options: RunOptions): Plan {
  const skill = { id: draft.id, name: draft.name, path, notes: draft.notes };
  try {
    const present = Object.keys(draft.files).filter((file) => existsSync(join(path, file)));
    if (present.length === 0) {
      return {
        outcome: { ...skill, status: 'added', permission: draft.permission },
        files: draft.files,
      };
    }
    if (isDeepStrictEqual(base, draft.files)) return { outcome: { ...skill, status: 'unchanged' } };

    const edited = present.map(
      (file) => [file, readText(join(path, file), MAX_CONTRACT_BYTES)] as const,
    );
    const { files, ...revision } = reimport(draft, base, Object.fromEntries(edited));
    const hasChanged = revision.updated.length + revision.conflicts.length > 0;
    if (options.holdsChanges && hasChanged)
      return { outcome: { ...skill, ...revision, status: 'held' } };
    const status = revision.updated.length > 0 ? 'updated' : 'unchanged';
    return { outcome: { ...skill, ...revision, status }, files };
  } catch (error) {
    if (!(error instanceof ImportError)) throw error;
    return {
      outcome: { ...skill, status: 'refused', reason: `It is left as it is. ${error.message}` },
    };
  }
}

/** Each file is replaced whole, so that an interruption cannot cut off people's edits. */
async function write(folder: string, files: Files): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    const path = join(folder, file);
    await writeFile(`${path}.tmp`, text);
    await rename(`${path}.tmp`, path);
  }
}
