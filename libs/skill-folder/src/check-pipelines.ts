import semver from 'semver';
import { type Contract, type FindSkill, parseSkill } from '#contract';
import type { LoadedSkill } from './load-skills.js';

/** Checks each pipeline against those of its steps' skills that are in the same folder. */
export function checkPipelines(skills: LoadedSkill[]): LoadedSkill[] {
  const find = finderAmong(skills.flatMap(({ skill }) => skill?.contract ?? []));
  return skills.map((loaded) => {
    const { skill, ...refused } = loaded;
    if (skill?.contract.implementation.kind !== 'steps') return loaded;
    const errors = parseSkill(skill.source, find).problems.filter(
      (each) => each.severity === 'error',
    );
    return errors.length === 0 ? loaded : { ...refused, problems: [...loaded.problems, ...errors] };
  });
}

/** Which of several versions is live is for the registry to say, so only a sole one is found. */
function finderAmong(contracts: Contract[]): FindSkill {
  return (name, range) => {
    const [only, ...others] = contracts.filter(
      (each) =>
        each.name === name && (range === undefined || semver.satisfies(each.version, range)),
    );
    return others.length === 0 ? only : undefined;
  };
}
