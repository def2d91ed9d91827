import type { Contract } from '#contract';
import type {
  Caller,
  Connection,
  Decision,
  Deprecation,
  KeyInfo,
  Review,
  Rollout,
  SearchRule,
} from '#protocol';
import { storedFormat } from '#service-kit';

/** One bucket holds every kind of entry, so one sequence number says whether a copy is current. */
export const CATALOG_BUCKET = 'skillbus_catalog';

/** The files of versions and reviews, under their SHA-256. Nobody watches it. */
export const FILES_BUCKET = 'skillbus_files';

export interface StoredFile {
  path: string;
  sha256: string;
  /** Whether its content is in the files bucket. */
  sent: boolean;
}

/** A published version. It never changes. */
export interface SkillVersion {
  contract: Contract;
  /** Covers every file of the folder. */
  digest: string;
  /** Covers only what an agent sees. */
  fingerprint: string;
  /** The files published with an instruction skill. */
  files: { path: string; sha256: string }[];
  /** The contract files of an HTTP skill, kept so that it can be edited. Agents cannot read them. */
  sources?: { path: string; sha256: string }[];
  /** The rest of its folder, for a review of the next version to compare with. Absent in older versions. */
  other_files?: StoredFile[];
  published_at: string;
  published_by: Caller;
  /** Whether an executor published it from its folder. */
  from_folder: boolean;
  /** Set for a skill with a `connection` that an admin published. */
  by_admin?: true;
  /** No executor had its code when it was published, and none has published it since. */
  undeployed?: true;
  commit?: string;
  image?: string;
  /** The publisher's reason for changes that could not be proved compatible. */
  override?: string;
  /** It stays stored, so that its number is never given to other content, but `Catalog` leaves it out. */
  retired?: true;
}

/** Which of a skill's versions take traffic. */
export interface Release {
  name: string;
  domain: string;
  /** The line that serves callers who name no version; absent until one has a live version. */
  default_line?: number;
  /** By major version. */
  lines: Record<string, Line>;
  disabled?: { reason?: string };
  /** What to call in place of the versions that are retired. */
  replacement?: string;
}

export interface Line {
  /** Every version that is published and not retired, lowest first. */
  versions: string[];
  live?: string;
  rollout?: Rollout;
  /** Versions that have been live, in the order in which they were replaced. */
  superseded: string[];
  rolled_back: string[];
  retired: string[];
  deprecation?: Deprecation;
  /** The version and plan that a canary executor last asked for, which is not done twice. */
  requested?: string;
  /** The latest ones, oldest first. */
  decisions: Decision[];
}

export interface StoredKey extends KeyInfo {
  /** SHA-256 of the whole key. Its secret is random and long, so no slow hash is needed. */
  hash: string;
  /** The key with which this session was opened, and with which it ends. */
  opener?: Pick<StoredKey, 'id' | 'hash'>;
}

export function infoOf({ hash, opener, ...info }: KeyInfo & Partial<StoredKey>): KeyInfo {
  return info;
}

export interface StoredReview extends Review {
  folder: string;
  files: StoredFile[];
}

/** What an operator has set for a domain. */
export interface Domain {
  name: string;
  /** The skill that must allow each call to the domain's skills. */
  guard?: string;
}

export interface StoredConnection extends Connection {
  sealed_secret?: string;
  /** New when a change ends what users have granted. An account of another generation is not used. */
  generation: string;
}

export interface Entries {
  version: SkillVersion;
  release: Release;
  key: StoredKey;
  domain: Domain;
  connection: StoredConnection;
  rule: SearchRule;
  review: StoredReview;
}

export type EntryKind = keyof Entries;

export const ENTRY_FORMAT = storedFormat<Entries[EntryKind]>('The catalog', 1);

export function versionId(name: string, version: string): string {
  return `${name}.${version}`;
}

/** The skill that a release's or a version's id belongs to. A name has no dot. */
export function skillOf(id: string): string {
  return id.split('.', 1)[0] ?? id;
}

/** The KV key of an entry, whose id is a key's or review's id, a `versionId`, or else the entry's name. */
export function entryKey(kind: EntryKind, id: string): string {
  return `${kind}.${id}`;
}
