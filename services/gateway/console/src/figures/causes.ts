import { countEach } from '#json';
import type { Diagnosis } from './health.js';

interface Diagnosed extends Diagnosis {
  name: string;
  needs?: string[];
}

export interface Causes {
  /** The skills at the end of its chains of unhealthy steps and dependencies. */
  rootCauses: string[];
  /** How many skills have this one among their root causes. */
  affects: number;
}

/** Tells the skills that fail by themselves from those that depend on one that does. */
export function withCauses<Skill extends Diagnosed>(skills: Skill[]): (Skill & Causes)[] {
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  const suspectsOf = (skill: Skill): Skill[] =>
    (skill.needs ?? [])
      .flatMap((name) => byName.get(name) ?? [])
      .filter((needed) => explains(needed, skill));

  const traced = skills.map((skill) => {
    // A set's loop also visits what is added to it, and each skill once.
    const reached = new Set(suspectsOf(skill));
    for (const each of reached) for (const suspect of suspectsOf(each)) reached.add(suspect);
    const roots = [...reached].filter((each) => suspectsOf(each).length === 0);
    return { ...skill, rootCauses: roots.map(({ name }) => name) };
  });

  const affected = countEach(traced.flatMap(({ rootCauses }) => rootCauses));
  return traced.map((skill) => ({ ...skill, affects: affected.get(skill.name) ?? 0 }));
}

/** A slightly degraded step does not explain an outage, and nothing explains a missing executor. */
function explains(needed: Diagnosis, { health, cause }: Diagnosis): boolean {
  if (cause === undefined || cause === 'executor') return false;
  return ['failing', 'disabled', health].includes(needed.health);
}
