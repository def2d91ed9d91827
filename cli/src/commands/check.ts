import { Command, Option } from '@commander-js/extra-typings';
import { counted } from '#authoring/text';
import type { Problem } from '#contract';
import type { OptionsOf } from '../arguments.js';
import { readSkills } from '../read-skills.js';
import { print, printJson } from '../terminal/output.js';
import { hasErrors, labelOf, printProblems } from '../terminal/problems.js';

export const checkCommand = new Command('check')
  .description('check the contracts in a folder and advise on them, offline')
  .argument('<dir>', 'a skill, or a folder of skills')
  .option('--strict', 'fail on warnings and advice too')
  .addOption(
    new Option('--target <place>', 'also say what skills need to run there').choices([
      'kubernetes',
    ]),
  );

type Options = OptionsOf<typeof checkCommand>;

checkCommand.action(check);

async function check(dir: string, { json, target, strict }: Options): Promise<void> {
  const skills = await readSkills(dir);
  const { adviseOn } = await import('#authoring/advice');
  const { kubernetesProblems } = await import('../kubernetes-problems.js');
  for (const loaded of skills) {
    const { skill, problems } = loaded;
    if (skill && target) problems.push(...kubernetesProblems(skill.contract));
    problems.push(...(await adviseOn(loaded, skills)));
  }
  const passes = (problems: Problem[]): boolean =>
    strict ? problems.length === 0 : !hasErrors(problems);
  if (!skills.every(({ problems }) => passes(problems))) process.exitCode = 1;

  if (json) {
    const entries = skills.map(({ path, name = null, version = null, problems }) => {
      return { path, name, version, ok: passes(problems), problems };
    });
    printJson({ skills: entries });
    return;
  }
  for (const skill of skills) {
    print(`${passes(skill.problems) ? '✓' : '✗'} ${labelOf(skill)}`);
    printProblems(print, skill.path, skill.problems);
  }
  const broken = skills.filter(({ problems }) => hasErrors(problems)).length;
  const flawed = skills.filter(({ problems }) => problems.length > 0).length - broken;
  const rest = flawed > 0 ? `, ${flawed} with warnings or advice` : '';
  print(`\n${counted(skills.length, 'skill')} checked, ${broken} with errors${rest}.`);
}
