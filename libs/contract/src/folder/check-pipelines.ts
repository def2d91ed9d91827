import semver from 'semver';
import { type Contract } from '../contract.js';
import { type FindSkill } from '../fields/field.js';
import { traitsOf } from '../kinds.js';
import { mergeProblems } from '../merge-problems.js';
import { nearestNames } from '../nearest-names.js';
import { parseSkill } from '../parse/parse-skill.js';
import type { LoadedSkill } from './loaded-skill.js';

/** Checks each pipeline against those of its steps' skills that are in the same folder. */
export function checkPipelines(skills: LoadedSkill[]): LoadedSkill[] {
  const find = finderAmong(skills);
  return skills.map((loaded) => {
    const { skill, ...folder } = loaded;
    if (!skill || !traitsOf(skill.contract).composite) return loaded;
    const { contract, problems } = parseSkill(skill.source, find);
    const all = mergeProblems(loaded.problems, problems);
    return { ...folder, problems: all, ...(contract && { skill }) };
  });
}

function finderAmong(skills: LoadedSkill[]): FindSkill {
  const names = skills.flatMap(({ name }) => name ?? []);
  const contracts = skills.flatMap(({ skill }) => skill?.contract ?? []);
  return (name, range) => {
    if (names.includes(name))
      return bestOf(
        contracts.filter((each) => each.name === name),
        range,
      );
    // It is probably in another folder, unless a name here is very similar.
    const [meant] = nearestNames(name, names, 1);
    return meant === undefined ? undefined : { mayBePublishedLater: true, meant };
  };
}

/** Within a major version, the highest covers the others. Between major versions, the registry decides. */
function bestOf(versions: Contract[], range = '*'): Contract | undefined {
  const fitting = versions
    .filter(({ version }) => semver.satisfies(version, range))
    .sort((a, b) => semver.rcompare(a.version, b.version));
  const lines = new Set(fitting.map(({ version }) => semver.major(version)));
  return lines.size === 1 ? fitting[0] : undefined;
}
