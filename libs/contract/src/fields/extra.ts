import type { JsonObject } from '#json';
import { KINDS } from '../kinds.js';
import { misspellingOf } from '../nearest-names.js';
import type { Entry } from '../reading/entry.js';
import type { Key, SkillReader } from './field.js';
import { AGENT_SKILL_KEYS, SAFEGUARD_KEYS } from './key-groups.js';

/** Reports the unknown keys, and keeps them as written, along with those that were refused. */
export function readExtra(skill: SkillReader, known: Map<string, Key>): JsonObject {
  const { front } = skill;
  const { executable } = KINDS[skill.get('implementation').kind];
  for (const key of front.keys) {
    if (known.has(key) || AGENT_SKILL_KEYS.includes(key)) continue;
    reportUnknownKey(front.get(key), intendedKey(key, known), executable);
  }
  const isForeign = (key: string) =>
    !known.has(key) || ((key === 'mode' || key === 'connection') && skill.get(key) === undefined);
  const kept = front.keys.filter((key) => isForeign(key) || front.get(key).faulty);
  return Object.fromEntries(kept.map((key) => [key, front.get(key).value ?? null]));
}

/** The known key that an unknown one looks like an attempt at. */
function intendedKey(key: string, known: Map<string, Key>): string | undefined {
  const [misnamed] =
    [...known].find(([, { wrongNames = [] }]) => misspellingOf(key, wrongNames)) ?? [];
  const ours = [...known].flatMap(([name, { isCommon }]) => (isCommon ? [] : name));
  return misspellingOf(key, ours) ?? misnamed;
}

/** Instructions may have been written for another tool, so most of their unknown keys are accepted. */
function reportUnknownKey(entry: Entry, meant: string | undefined, executable: boolean): void {
  if (meant === undefined) {
    const cure = 'Remove it, or move it under `metadata:` to keep it as a note.';
    if (executable) entry.warn(`is not a known key, so it has no effect. ${cure}`);
    return;
  }
  const message = `is not a known key, so it would have no effect. Did you mean \`${meant}\`?`;
  if (executable || mattersToInstructions(meant, entry)) entry.error(message);
  else entry.warn(message);
}

function mattersToInstructions(meant: string, entry: Entry): boolean {
  // A misspelt `http` is what leaves a skill with nothing to run.
  if (meant === 'http') return entry.isMap;
  // Other tools have a map under `permission`, and prose or their own levels under `risks`.
  if (meant === 'permissions') return !entry.isMap;
  if (meant === 'risk') return entry.value === 'high';
  return SAFEGUARD_KEYS.includes(meant);
}
