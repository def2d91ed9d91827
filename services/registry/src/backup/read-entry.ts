import { type Entries, ENTRY_FORMAT, type EntryKind, versionId } from '#mesh-state';
import { type RestoreEntry, SkillbusError } from '#protocol';
import { NewerFormatError, sha256 } from '#service-kit';
import { withEnding } from './reconcile.js';

export type Restorable = {
  [Kind in EntryKind]: { kind: Kind; id: string; value: Entries[Kind] };
}[EntryKind];

/** It is read when it is restored, as that needs the mesh's key. */
export interface RestorableAccount {
  kind: 'account';
  id: string;
  sealed: string;
}

export interface RestorableFile {
  kind: 'file';
  id: string;
  value: Uint8Array;
}

/** Every service reads the catalog, so an entry must be what its id says, with the parts they use. */
const IS_VALID: { [Kind in EntryKind]: (value: Entries[Kind], id: string) => boolean } = {
  version: ({ contract, digest, fingerprint, files }, id) =>
    versionId(contract.name, contract.version) === id &&
    areStrings([digest, fingerprint, contract.domain, contract.implementation.kind]) &&
    areStrings(files.map((file) => file.sha256)),
  release: ({ name, domain, lines }, id) =>
    name === id &&
    areStrings([domain]) &&
    Object.values(lines).every(
      (line) =>
        [line.versions, line.superseded, line.rolled_back, line.retired].every(areStrings) &&
        Array.isArray(line.decisions),
    ),
  domain: ({ name, guard = '' }, id) => name === id && areStrings([guard]),
  connection: (connection, id) =>
    connection.name === id &&
    areStrings([connection.authorize_url, connection.token_url, connection.generation]) &&
    [connection.hosts, connection.scopes, connection.domains].every(areStrings),
  rule: (rule, id) =>
    rule.name === id &&
    areStrings([rule.skill]) &&
    ['keyword', 'conflict'].includes(rule.kind) &&
    (rule.kind === 'keyword'
      ? areStrings(rule.keywords) && rule.priority >= 0
      : areStrings(rule.over)),
  review: (review, id) =>
    review.id === id &&
    areStrings([review.state, review.name, review.submitted_at, review.submitted_by.id]) &&
    review.domains.length > 0 &&
    [review.domains, review.files.map((file) => file.sha256)].every(areStrings),
  key: (key, id) =>
    key.id === id &&
    areStrings([key.hash, key.created_at, key.caller.id, key.caller.name]) &&
    [key.roles, key.permissions, key.domains].every(areStrings),
};

/** Throws `BAD_REQUEST` for an entry that is damaged, or in a newer format. */
export function readEntry(entry: RestoreEntry): Restorable | RestorableFile | RestorableAccount {
  const { kind, id, content } = entry;
  if (kind === 'account') return { kind, id, sealed: content };
  let cure = 'Use another backup.';
  try {
    const read = kind === 'file' ? readFile(id, content) : readStored(kind, id, content);
    if (read?.kind === 'key') read.value = withEnding(read.value, entry.ending ?? {});
    if (read) return read;
  } catch (error) {
    if (error instanceof NewerFormatError) cure = error.message;
  }
  throw SkillbusError.of('BAD_REQUEST', `The ${kind} ${id} cannot be read. ${cure}`);
}

function readFile(id: string, content: string): RestorableFile | undefined {
  const value = Buffer.from(content, 'base64');
  return sha256(value) === id ? { kind: 'file', id, value } : undefined;
}

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- it ties the check to its kind
function readStored<Kind extends EntryKind>(
  kind: Kind,
  id: string,
  content: string,
): Restorable | undefined {
  const value = ENTRY_FORMAT.decode(content) as Entries[Kind];
  return IS_VALID[kind](value, id) ? ({ kind, id, value } as Restorable) : undefined;
}

function areStrings(values: unknown): boolean {
  return Array.isArray(values) && values.every((value) => typeof value === 'string');
}
