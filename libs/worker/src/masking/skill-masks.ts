import { LRUCache } from 'lru-cache';
import { Mask } from '#masking';
import { MEBIBYTE, type RunRequest } from '#protocol';

/** A skill's mask is replaced when it holds more than this. Its latest short values carry over. */
const MAX_VALUES = 256;
const MAX_CHARACTERS = MEBIBYTE;
const CARRIED_VALUES = 128;
const MAX_CARRIED_LENGTH = 1024;

export interface SkillMask {
  mask: Mask;
  /** Whether it has every sensitive value that the skill's processes may hold. */
  isComplete: boolean;
}

/**
 * Calls share a process, so one call's sensitive input can turn up in the crash report of another,
 * or in a line that is logged after it has ended. So the calls of a skill share a mask.
 */
export class SkillMasks {
  private readonly recent = new LRUCache<string, SkillMask>({
    maxSize: 4 * MAX_CHARACTERS,
    sizeCalculation: ({ mask }) => mask.characters + 1024,
    ttl: 10 * 60_000,
    ttlAutopurge: true,
  });
  private readonly everSensitive = new Set<string>();

  /** Adds a call's sensitive input, and its user's token, to its skill's mask. */
  forCall({ skill, sensitive_values, connection }: RunRequest, secrets: string[]): SkillMask {
    if (sensitive_values.length === 0 && !connection) return this.forSkill(skill, secrets);
    const shared = withRoom(this.forSkill(skill, secrets), secrets);
    shared.mask.add(connection ? [...sensitive_values, connection.token] : sensitive_values);
    this.everSensitive.add(skill.name);
    // The cache measures an entry again only if it is a new object.
    this.recent.set(skill.name, { ...shared });
    return shared;
  }

  forSkill({ name }: RunRequest['skill'], secrets: string[]): SkillMask {
    const shared = this.recent.get(name);
    shared?.mask.add(secrets);
    return shared ?? { mask: new Mask(secrets), isComplete: !this.everSensitive.has(name) };
  }
}

function withRoom(shared: SkillMask, secrets: string[]): SkillMask {
  const { values, characters } = shared.mask;
  if (values.size <= MAX_VALUES && characters <= MAX_CHARACTERS) return shared;
  const latest = [...values].slice(-CARRIED_VALUES);
  const carried = latest.filter(({ length }) => length <= MAX_CARRIED_LENGTH);
  return { mask: new Mask([...carried, ...secrets]), isComplete: false };
}
