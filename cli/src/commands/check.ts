import { type Command, Option } from 'commander';
import { readSkills } from '../read-skills.js';
import { kubernetesProblems, TARGETS } from '../targets.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { counted } from '../terminal/printable.js';
import { hasErrors, labelOf, printProblems } from '../terminal/problems.js';

interface CheckOptions extends JsonOption {
  target?: (typeof TARGETS)[number];
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('check the contracts in a folder, offline')
    .argument('<dir>', 'a skill, or a folder of skills')
    .addOption(
      new Option('--target <place>', 'also say what skills need to run there').choices(TARGETS),
    )
    .action(check);
}

async function check(dir: string, { json, target }: CheckOptions): Promise<void> {
  const skills = await readSkills(dir);
  for (const { skill, problems } of skills) {
    if (skill && target) problems.push(...kubernetesProblems(skill.contract));
  }
  const broken = skills.filter(({ problems }) => hasErrors(problems));
  if (broken.length > 0) process.exitCode = 1;

  if (json) {
    const entries = skills.map(({ path, name = null, version = null, problems }) => {
      return { path, name, version, ok: !hasErrors(problems), problems };
    });
    printJson({ skills: entries });
    return;
  }
  for (const skill of skills) {
    print(`${hasErrors(skill.problems) ? '✗' : '✓'} ${labelOf(skill)}`);
    printProblems(print, skill.path, skill.problems);
  }
  print(`\n${counted(skills.length, 'skill')} checked, ${broken.length} with errors.`);
}
