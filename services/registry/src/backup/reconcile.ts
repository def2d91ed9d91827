import semver from 'semver';
import { canonicalJson } from '#json';
import {
  type Domain,
  type Entries,
  type EntryKind,
  type Line,
  type Release,
  type SkillVersion,
  type StoredConnection,
  type StoredKey,
  type StoredReview,
  versionsOf,
} from '#mesh-state';
import { type KeyEnding, type RestoreResult, type SearchRule, stateOfKey } from '#protocol';
import { EMPTY_LINE, NEVER_ENABLED } from '../releases/lines.js';

export interface Reconciled<Value> extends Omit<RestoreResult, 'kind' | 'id'> {
  /** What to store. It is the current entry itself when nothing is to change. */
  entry: Value;
}

type Reconciler<Value, Current = Value | undefined> = (
  saved: Value,
  current: Current,
  overwrite: boolean,
) => Reconciled<Value>;

/** What becomes of an entry of a backup, given what the mesh has now. */
export const RECONCILE: { [Kind in EntryKind]: Reconciler<Entries[Kind]> } = {
  version: unlessNew(reconcileVersion),
  release: unlessNew(reconcileRelease),
  key: reconcileKey,
  domain: unlessNew(reconcileDomain),
  connection: unlessNew(reconcileSetting('the backup has another connection of that name')),
  rule: unlessNew(reconcileSetting('the backup has another rule of that name')),
  review: unlessNew(reconcileReview),
};

function unlessNew<Value>(reconcile: Reconciler<Value, Value>): Reconciler<Value> {
  return (saved, current, overwrite) =>
    current ? reconcile(saved, current, overwrite) : { entry: saved, outcome: 'created' };
}

/** A restore can end an existing key, but never extend it. */
function reconcileKey(saved: StoredKey, current?: StoredKey): Reconciled<StoredKey> {
  if (!current && saved.session) {
    // Its person may have signed out since, and loses little by signing in again.
    return { entry: withEnding(saved, { revoked_at: saved.created_at }), outcome: 'created' };
  }
  if (!current) {
    const activates = stateOfKey(saved) === 'active' ? saved.caller.name : undefined;
    return { entry: saved, outcome: 'created', activates };
  }
  if (current.hash !== saved.hash) return kept(current, 'it has another secret now');

  const entry = withEnding(current, saved);
  if (entry.revoked_at !== current.revoked_at) return { entry, outcome: 'revoked' };
  if (entry.expires_at !== current.expires_at) return { entry, outcome: 'replaced' };
  if (current.revoked_at && !saved.revoked_at) return kept(current, 'it has been revoked since');
  return { entry: current, outcome: 'unchanged' };
}

/** The key with the sooner of its own end and this one. */
export function withEnding(key: StoredKey, ending: KeyEnding): StoredKey {
  const [expires_at] = [key.expires_at, ending.expires_at]
    .filter((time) => time !== undefined)
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  return {
    ...key,
    expires_at,
    revoked_at: key.revoked_at ?? ending.revoked_at,
    replaced_by: key.replaced_by ?? ending.replaced_by,
  };
}

/** A restore never leaves a domain unguarded. */
function reconcileDomain(saved: Domain, current: Domain, overwrite: boolean): Reconciled<Domain> {
  if (current.guard === saved.guard) return { entry: current, outcome: 'unchanged' };
  if (saved.guard === undefined) return kept(current, 'it has been given a guard since');
  if (overwrite) return { entry: saved, outcome: 'replaced' };
  return overwritable(current, `the backup has the guard ${saved.guard}`);
}

function reconcileSetting<Value extends SearchRule | StoredConnection>(
  difference: string,
): Reconciler<Value, Value> {
  return (saved, current, overwrite) => {
    if (isSame(saved, current)) return { entry: current, outcome: 'unchanged' };
    return overwrite ? { entry: saved, outcome: 'replaced' } : overwritable(current, difference);
  };
}

/** A decision is never taken back. */
function reconcileReview(saved: StoredReview, current: StoredReview): Reconciled<StoredReview> {
  if (current.state === saved.state) return { entry: current, outcome: 'unchanged' };
  if (current.state === 'pending') return { entry: saved, outcome: 'replaced' };
  return kept(current, `it has been ${current.state} since`);
}

function reconcileVersion(
  saved: SkillVersion,
  current: SkillVersion,
  overwrite: boolean,
): Reconciled<SkillVersion> {
  if (current.digest !== saved.digest) {
    return conflict(current, 'it is published with other content, which is never overwritten');
  }
  if (current.retired === saved.retired) return { entry: current, outcome: 'unchanged' };
  if (current.retired) return kept(current, 'it has been retired since');
  if (!overwrite) return overwritable(current, 'the backup has it retired');
  return { entry: { ...current, retired: true }, outcome: 'replaced' };
}

function reconcileRelease(
  saved: Release,
  current: Release,
  overwrite: boolean,
): Reconciled<Release> {
  const retired = versionsOf(current, 'retired');
  const revived = versionsOf(saved).find((version) => retired.includes(version));
  if (revived) return conflict(current, `${revived} has been retired since, which is never undone`);

  const lines = { ...saved.lines };
  for (const [major, line] of Object.entries(current.lines)) {
    lines[major] = withLaterVersions(saved.lines[major], line);
  }
  // A skill that was disabled after the backup stays disabled.
  const wasDisabled =
    !saved.disabled && current.disabled && current.disabled.reason !== NEVER_ENABLED;
  const reason = wasDisabled ? 'it has been disabled since, and stays so' : undefined;
  const merged = { ...saved, lines, disabled: wasDisabled ? current.disabled : saved.disabled };
  if (isSame(saved, current) || isSame(merged, current)) {
    return reason ? kept(current, reason) : { entry: current, outcome: 'unchanged' };
  }
  if (overwrite) return { entry: merged, outcome: 'replaced', reason };
  return overwritable(current, 'its traffic, state or history differs from the backup');
}

/** What was published after the backup stays, out of traffic, and what was rolled back stays so. */
function withLaterVersions(saved: Line | undefined, current: Line): Line {
  const line = saved ?? EMPTY_LINE;
  const retired = union(line.retired, current.retired);
  const versions = union(line.versions, current.versions).filter((one) => !retired.includes(one));
  const inTraffic = [line.live, line.rollout?.version];
  const rolled_back = union(line.rolled_back, current.rolled_back).filter(
    (version) => versions.includes(version) && !inTraffic.includes(version),
  );
  return { ...line, versions: semver.sort(versions), rolled_back, retired };
}

function union(first: string[], second: string[]): string[] {
  return [...new Set([...first, ...second])];
}

function isSame<Value extends Release | SearchRule | StoredConnection>(
  first: Value,
  second: Value,
): boolean {
  return canonicalJson(first) === canonicalJson(second);
}

function kept<Value>(entry: Value, reason: string): Reconciled<Value> {
  return { entry, outcome: 'kept', reason };
}

function conflict<Value>(entry: Value, reason: string): Reconciled<Value> {
  return { entry, outcome: 'conflict', reason };
}

function overwritable<Value>(entry: Value, reason: string): Reconciled<Value> {
  return { ...conflict(entry, reason), overwritable: true };
}
