import type { Command } from 'commander';
import type { Skillbus } from '#client';
import type { Problem } from '#contract';
import { type ErrorBody, type Publication, SkillbusError } from '#protocol';
import type { LoadedSkill } from '#skill-folder';
import { describeError } from '../failure.js';
import { readSkills } from '../read-skills.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { indent } from '../terminal/printable.js';
import { labelOf, printProblems } from '../terminal/problems.js';
import { withClient } from '../with-client.js';

interface Options extends JsonOption {
  staged?: boolean;
}

interface Result {
  path: string;
  name?: string;
  version?: string;
  ok: boolean;
  problems: Problem[];
  publication?: Publication;
  error?: ErrorBody;
}

/** These are about the key or the mesh, so every other skill would meet them too. */
const HOPELESS = ['UNAUTHENTICATED', 'UNAVAILABLE'];

export function addPublish(program: Command): void {
  program
    .command('publish')
    .description('publish the skills in a folder')
    .argument('<dir>', 'a skill, or a folder of skills')
    .option('--staged', "keep even a skill's first version out of traffic")
    .action(publish);
}

async function publish(dir: string, { json, staged }: Options): Promise<void> {
  const skills = await highestVersionFirst(await readSkills(dir));
  const results: Result[] = [];
  await withClient(async (client) => {
    for (const skill of skills) {
      const result = await publishOne(client, skill, staged);
      results.push(result);
      if (!json) show(result);
    }
  });
  if (results.some(({ ok }) => !ok)) process.exitCode = 1;
  if (json) printJson({ skills: results });
}

/** The first version of a skill that the registry sees is the one that goes live. */
async function highestVersionFirst(skills: LoadedSkill[]): Promise<LoadedSkill[]> {
  const { rcompare } = (await import('semver')).default;
  const versionOf = ({ skill }: LoadedSkill): string => skill?.contract.version ?? '0.0.0';
  return skills.toSorted(
    (a, b) => (a.name ?? '').localeCompare(b.name ?? '') || rcompare(versionOf(a), versionOf(b)),
  );
}

async function publishOne(client: Skillbus, loaded: LoadedSkill, staged = false): Promise<Result> {
  const { skill, ...folder } = loaded;
  if (!skill) return { ...folder, ok: false };
  const reply = await client.send('publish', { source: skill.source, staged });
  if (reply.ok) return { ...folder, ok: true, publication: reply.output };
  if (HOPELESS.includes(reply.error.code)) throw new SkillbusError(reply.error);
  return { ...folder, ok: false, error: reply.error };
}

function show(result: Result): void {
  const { publication, error } = result;
  if (publication) {
    const change = publication.created ? 'published' : 'unchanged';
    print(`✓ ${labelOf(result)}: ${change}, ${publication.state}`);
  } else {
    print(`✗ ${labelOf(result)}: not published`);
  }
  printProblems(print, result.path, result.problems);
  if (error) print(indent(describeError(error)), 'red');
}
