import { join } from 'node:path';
import semver from 'semver';
import { type Fault, FAULTS } from '#authoring/faults';
import {
  type CaseResult,
  countsOf,
  junitXml,
  type PlannedCase,
  Planner,
  readCases,
  resultOf,
} from '#authoring/skill-tests';
import { type Contract, nearestNames, type Problem } from '#contract';
import type { LoadedSkill } from '#contract/folder';
import { startShopBackend } from '../dev/shop-backend.js';
import { chooseSkillsFolder, type SkillsFolder } from '../dev/skills-folder.js';
import { inTemporaryMesh } from '../dev/temporary-mesh.js';
import { CliError } from '../failure.js';
import { readSkills } from '../read-skills.js';
import { saveFile } from '../save-file.js';
import { stopRequested } from '../shutdown.js';
import { type JsonOption, printJson } from '../terminal/output.js';
import { shortPath } from '../terminal/problems.js';
import { CaseRunner } from './case-runner.js';
import { liveEnvironment, stubbedEnvironment } from './environment.js';
import { printResults } from './report.js';
import { StubNetwork } from './stub-network.js';
import { TestAccounts, type TestTokens, tokenVariableOf } from './test-accounts.js';

/** @settings Clients and the command line */
interface TestVariables {
  /** The end user that `skillbus test` acts for. @default `test-user` */
  SKILLBUS_TEST_USER?: string;
}

export interface TestOptions extends JsonOption {
  skill?: string[];
  user?: string;
  repeat: number;
  /** `true` is all of them. */
  inject?: Fault[] | true;
  offline?: boolean;
  allowWrites?: boolean;
  junit?: string;
  verbose?: boolean;
}

export async function runTests(dir: string, options: TestOptions): Promise<void> {
  const folder = await chooseSkillsFolder(dir);
  const skills = await readSkills(folder.path);
  const contracts = skills
    .flatMap(({ skill }) => skill?.contract ?? [])
    .sort((a, b) => semver.compare(a.version, b.version));
  const planned: PlannedCase[] = [];
  for (const skill of chosen(skills, options.skill)) {
    planned.push(...(await planFor(skill, contracts, options)));
  }

  const results = await runAll(planned, folder, contracts, options);
  const counts = countsOf(results);
  if (counts.failed > 0) process.exitCode = 1;
  if (options.junit !== undefined) await saveFile(options.junit, junitXml(results));
  if (options.json) printJson({ ok: counts.failed === 0, ...counts, results });
  else printResults(results, options.verbose);
}

function chosen(skills: LoadedSkill[], names: string[] | undefined): LoadedSkill[] {
  const known = skills.flatMap(({ name }) => name ?? []);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const [meant] = nearestNames(unknown, known, 1);
    const cure = meant ? `Did you mean ${meant}?` : '"skillbus check" lists those that it has.';
    throw new CliError(`The folder has no skill ${unknown}. ${cure}`);
  }
  return names ? skills.filter(({ name = '' }) => names.includes(name)) : skills;
}

async function planFor(
  loaded: LoadedSkill,
  contracts: Contract[],
  options: TestOptions,
): Promise<PlannedCase[]> {
  const { path, name = shortPath(path), version, skill } = loaded;
  const written = await readCases(loaded);
  const errors = [...loaded.problems, ...written.problems].filter((p) => p.severity === 'error');
  if (!skill || errors.length > 0) {
    const place = ({ file, line, message }: Problem): string =>
      `${shortPath(join(path, file))}:${line}: ${message}`;
    const label = { skill: name, version, kind: 'contract', name: 'its files are sound' } as const;
    return [resultOf(label, 'failed', errors.map(place))];
  }
  const faults = options.inject === true ? FAULTS : (options.inject ?? []);
  const missingToken = (connection: string): string | undefined => {
    const variable = tokenVariableOf(connection);
    return (process.env as TestTokens)[variable] ? undefined : variable;
  };
  return new Planner(skill.contract, written.cases, contracts, {
    ...options,
    faults,
    missingToken,
  }).plan();
}

/**
 * Cases with stubs run in a mesh that has no network and no real secret, so that no mistake can
 * let them reach an upstream. The others get a second mesh.
 */
async function runAll(
  planned: PlannedCase[],
  folder: SkillsFolder,
  contracts: Contract[],
  options: TestOptions,
): Promise<CaseResult[]> {
  const stop = stopRequested();
  const shop = folder.hasShop ? await startShopBackend() : undefined;
  const network = await StubNetwork.start();
  const env = { ...shop?.environment, ...folder.variables, ...process.env };
  const user = options.user ?? (env as TestVariables).SKILLBUS_TEST_USER ?? 'test-user';
  const results = new Map<PlannedCase, CaseResult>();

  async function runWhere(networkOverride: StubNetwork | undefined): Promise<void> {
    const cases = planned.filter((each) => 'called' in each);
    const own = cases.filter(({ stubs }) => Boolean(stubs) === Boolean(networkOverride));
    if (own.length === 0) return;
    const executorEnv = networkOverride ? stubbedEnvironment(env, contracts) : liveEnvironment(env);
    await inTemporaryMesh({ skillsDir: folder.path, executorEnv, networkOverride }, (running) =>
      CaseRunner.use(
        running,
        {
          user,
          repeat: options.repeat,
          network: networkOverride,
          accounts: new TestAccounts(running, executorEnv),
        },
        async (runner) => {
          for (const testCase of own) {
            const result = await Promise.race([stop, runner.run(testCase)]);
            if (result === 'stop') throw new CliError('Stopped before all cases had run.');
            results.set(testCase, result);
          }
        },
      ),
    );
  }

  try {
    await runWhere(network);
    await runWhere(undefined);
  } finally {
    network.close();
    await shop?.close();
  }
  return planned.flatMap((each) => ('status' in each ? each : (results.get(each) ?? [])));
}
