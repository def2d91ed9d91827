import { Command, Option } from '@commander-js/extra-typings';
import { indent } from '#authoring/text';
import type { Skillbus } from '#client';
import type { LoadedSkill } from '#contract/folder';
import { type ErrorBody, type Publication, SkillbusError } from '#protocol';
import type { OptionsOf } from '../arguments.js';
import { describeError } from '../failure.js';
import { readSkills } from '../read-skills.js';
import { printChanges } from '../releases/changes.js';
import { commitsIn } from '../releases/commit.js';
import type { Smoke } from '../releases/smoke.js';
import { print, printJson } from '../terminal/output.js';
import { labelOf, printProblems } from '../terminal/problems.js';
import { withClient } from '../with-client.js';

interface Result extends Omit<LoadedSkill, 'skill'> {
  ok: boolean;
  publication?: Publication;
  smoke?: Smoke;
  error?: ErrorBody;
}

/** These are about the key or the mesh, so every other skill would meet them too. */
const HOPELESS = ['UNAUTHENTICATED', 'UNAVAILABLE'];

export const publishCommand = new Command('publish')
  .description('publish the skills in a folder')
  .argument('<dir>', 'a skill, or a folder of skills')
  .option('--staged', "keep even a skill's first version out of traffic")
  .option('--dry-run', 'check it against the registry, and store nothing')
  .addOption(
    new Option(
      '--smoke',
      "call a read's example or a write's probe before it gets traffic",
    ).conflicts('dryRun'),
  )
  .option('--user <id>', 'with --smoke: the end user to act for')
  .option('--override <reason>', 'accept changes that cannot be proved compatible, and record why')
  .option('--commit <id>', "the commit to record (default: git's, if the folder is committed)")
  .option('--image <name>', 'the container image to record');

type Options = OptionsOf<typeof publishCommand>;

publishCommand.action(publish);

async function publish(dir: string, options: Options): Promise<void> {
  const { json } = options;
  const skills = await inOrderOfPublication(await readSkills(dir));
  const results: Result[] = [];
  const commitOf = commitsIn(dir);
  await withClient(async (client) => {
    for (const skill of skills) {
      const own = { ...options, commit: options.commit ?? (await commitOf(skill.path)) };
      const result = await (options.smoke ? publishSmoked : publishOne)(client, skill, own);
      results.push(result);
      if (!json) show(result, options);
    }
  });
  if (results.some(({ ok }) => !ok)) process.exitCode = 1;
  if (json) printJson({ skills: results });
}

/**
 * A pipeline is checked against its steps, so they come before it. The first version of a skill
 * that the registry sees is the one that goes live, so that is the highest.
 */
async function inOrderOfPublication(skills: LoadedSkill[]): Promise<LoadedSkill[]> {
  const { rcompare } = (await import('semver')).default;
  const versionOf = ({ skill }: LoadedSkill): string => skill?.contract.version ?? '0.0.0';
  const { stepSkillsOf } = await import('#contract');
  const stepsIn = ({ skill }: LoadedSkill): string[] => (skill ? stepSkillsOf(skill.contract) : []);
  const steps = new Set(skills.flatMap(stepsIn));
  const levelOf = (each: LoadedSkill): number => {
    if (stepsIn(each).length === 0) return 0;
    return steps.has(each.name ?? '') ? 1 : 2;
  };
  return skills.toSorted(
    (a, b) =>
      levelOf(a) - levelOf(b) ||
      (a.name ?? '').localeCompare(b.name ?? '') ||
      rcompare(versionOf(a), versionOf(b)),
  );
}

/** The version stays staged until its call has passed. */
async function publishSmoked(
  client: Skillbus,
  loaded: LoadedSkill,
  options: Options,
): Promise<Result> {
  const { goLiveIfFirst, smokeCallOf, smokeTest } = await import('../releases/smoke.js');
  const contract = loaded.skill?.contract;
  if (!contract) return publishOne(client, loaded, options);
  const call = smokeCallOf(contract, options.user);
  if ('status' in call) return { ...(await publishOne(client, loaded, options)), smoke: call };

  const result = await publishOne(client, loaded, { ...options, staged: true });
  if (!result.publication) return result;
  const smoke = await smokeTest(client, contract, call);
  if (smoke.status === 'failed') return { ...result, smoke, ok: false };
  if (!options.staged && (await goLiveIfFirst(client, result.publication))) {
    result.publication.state = 'live';
  }
  return { ...result, smoke };
}

async function publishOne(
  client: Skillbus,
  { skill, ...folder }: LoadedSkill,
  { staged, dryRun: dry_run, override, commit, image }: Options,
): Promise<Result> {
  if (!skill) return { ...folder, ok: false };
  const request = { source: skill.source, staged, dry_run, override, commit, image };
  const { mergeProblems, traitsOf } = await import('#contract');
  if (traitsOf(skill.contract).hasCode && !dry_run) {
    const foreseen = await client.send('publish', { ...request, dry_run: true });
    if (foreseen.ok && foreseen.output.wants_code) {
      const { withCode } = await import('#contract/folder');
      request.source = await withCode(folder.path, skill.source);
    }
  }
  const reply = await client.send('publish', request);
  if (reply.ok) {
    const problems = mergeProblems(folder.problems, reply.output.warnings);
    const { cannot_run, state, disabled } = reply.output;
    // Code is often published, or checked, before it is deployed. That fails only once callers get it.
    const failsCallers = cannot_run !== undefined && state === 'live' && !disabled && !dry_run;
    return { ...folder, problems, ok: !failsCallers, publication: reply.output };
  }
  if (HOPELESS.includes(reply.error.code)) throw new SkillbusError(reply.error);
  return { ...folder, ok: false, error: reply.error };
}

function show(result: Result, { dryRun }: Options): void {
  const { ok, publication, smoke, error } = result;
  const label = labelOf(result);
  if (publication) {
    const { created, state, disabled, compared, cannot_run } = publication;
    const change = created ? (dryRun ? 'would be published' : 'published') : 'unchanged';
    const traits = [
      change,
      state.replace('_', ' '),
      disabled && 'disabled',
      cannot_run && 'but it cannot run',
    ];
    print(`${ok ? '✓' : '✗'} ${label}: ${traits.filter(Boolean).join(', ')}`);
    if (cannot_run) print(indent(cannot_run.message), ok ? 'yellow' : 'red');
    if (compared) printChanges(compared.changes);
    if (smoke) print(indent(`Smoke test ${smoke.status}: ${smoke.message}`), ok ? 'dim' : 'red');
    const isWaiting = ok && created && !dryRun && !cannot_run && state === 'staged';
    if (isWaiting) print(`  To give it calls: skillbus rollout start ${label}`, 'dim');
  } else {
    print(`✗ ${label}: ${dryRun ? 'would not be' : 'not'} published`);
  }
  printProblems(print, result.path, result.problems);
  if (error) print(indent(describeError(error)), 'red');
}
