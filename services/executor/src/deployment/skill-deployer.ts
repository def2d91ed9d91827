import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { mergeProblems } from '#contract';
import { type LoadedSkill, loadSkills } from '#contract/folder';
import { groupBy } from '#json';
import { coalesce, ConfigError, Lifecycle, Logger } from '#service-kit';
import { ExecutorConfig } from '../config.js';
import { SecretsResolver } from '../policy/secrets-resolver.js';
import { REQUIREMENTS } from '../programs/pip.js';
import { ProgramBuilder } from '../programs/program-builder.js';
import { BuildError } from '../programs/program.js';
import { inParallel } from './in-parallel.js';
import { RegistryClient } from './registry-client.js';
import { isSound, type SkillReport } from './report.js';
import { type FolderVersion, ServedVersions } from './served-versions.js';
import { StartupCheck } from './startup-check.js';

const SKILLS_AT_ONCE = 8;

interface Folder {
  report: SkillReport;
  skill: LoadedSkill['skill'];
}

/** A folder whose contract has no errors. */
interface ValidFolder extends Folder {
  skill: NonNullable<Folder['skill']>;
}

/** Deploys the executor's folder of skills: reads it, serves each version and then publishes it. */
@Injectable()
export class SkillDeployer implements OnModuleInit, OnApplicationBootstrap {
  private latest: Promise<SkillReport[]> = Promise.resolve([]);
  private readonly deployNext = coalesce(() => this.deploy());
  /** The version that each folder last published. It stays served while an edit is broken or refused. */
  private acceptedDigests = new Map<string, string | undefined>();

  constructor(
    private readonly versions: ServedVersions,
    private readonly builder: ProgramBuilder,
    private readonly registry: RegistryClient,
    private readonly startupCheck: StartupCheck,
    private readonly secrets: SecretsResolver,
    private readonly config: ExecutorConfig,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const { skillsDir } = this.config;
    if (skillsDir === undefined) return;
    if (!(await stat(skillsDir).catch(() => undefined))?.isDirectory()) {
      throw new ConfigError(`SKILLBUS_SKILLS_DIR must be a folder, and ${skillsDir} is not one.`);
    }
    await this.builder.open();
  }

  onApplicationBootstrap(): void {
    this.reload()
      .finally(() => this.versions.markFolderRead())
      .then((skills) => Promise.all([this.startupCheck.run(skills), this.versions.prune()]))
      .catch((err: unknown) => this.logger.error({ err }, 'Could not read SKILLBUS_SKILLS_DIR'));
  }

  /** Deployments never overlap, and requests made during one share the next. Waits for the registry. */
  reload(): Promise<SkillReport[]> {
    return (this.latest = this.deployNext());
  }

  /** The result of the latest deployment, once it has ended. */
  published(): Promise<SkillReport[]> {
    return this.latest;
  }

  private async deploy(): Promise<SkillReport[]> {
    const { skillsDir, domain } = this.config;
    const found = skillsDir === undefined ? [] : await loadSkills(skillsDir);
    const folders = found
      .filter(({ skill }) => !skill || skill.contract.domain === domain)
      .map(({ skill, ...report }): Folder => ({
        report: { ...report, digest: skill?.digest },
        skill,
      }));
    const valid = folders.filter((folder): folder is ValidFolder => folder.skill !== undefined);

    // Installing packages can take minutes, which no other skill should have to wait.
    const groups = groupByName(valid);
    const slow = groups.filter((versions) => versions.some(installsPackages));
    const quick = groups.filter((versions) => !slow.includes(versions));
    const deployQuick = async (): Promise<void> => {
      await this.serve(quick);
      this.versions.markFolderRead();
      await this.publish(quick);
    };
    const deploySlow = (versions: ValidFolder[]) =>
      this.serve([versions]).then(() => this.publish([versions]));
    await Promise.all([deployQuick(), ...slow.map(deploySlow)]);

    this.acceptedDigests = new Map(
      folders.map(({ report: { path, publication } }) => [
        path,
        publication?.digest ?? this.acceptedDigests.get(path),
      ]),
    );
    const current = valid.map(({ skill }) => skill.digest);
    this.versions.keepOnly(new Set([...current, ...this.acceptedDigests.values()]));

    const skills = folders.map(({ report }) => report);
    for (const report of skills) this.logFaults(report);
    return skills;
  }

  private async serve(groups: ValidFolder[][]): Promise<void> {
    await inParallel(groups, SKILLS_AT_ONCE, async (versions) => {
      const prepared: FolderVersion[] = [];
      for (const folder of versions) prepared.push(await this.prepare(folder));
      // All at once, or a staged version could be taken for a substitute while the live one builds.
      for (const version of prepared) this.versions.serve(version);
    });
  }

  /** Subscriptions and publications share a connection, so the broker gets the subscriptions first. */
  private async publish(groups: ValidFolder[][]): Promise<void> {
    await inParallel(groups, SKILLS_AT_ONCE, async (versions) => {
      const beside = versions.map(({ skill }) => skill.contract.version);
      for (const { report, skill } of versions) {
        // Code that does not build must not replace what this folder published before.
        if (!isSound(report) && this.acceptedDigests.get(report.path)) continue;

        Object.assign(report, await this.registry.publish(report.path, skill.source, beside));
        report.problems = mergeProblems(report.problems, report.publication?.warnings ?? []);
      }
    });
  }

  private async prepare({ report, skill }: ValidFolder): Promise<FolderVersion> {
    const { contract, source, digest } = skill;
    const { name, implementation, network, files, secrets } = contract;
    const { missing, variables } = this.secrets.resolve(contract);
    if (missing) this.logger.warn({ skill: name, version: contract.version }, '%s', missing);

    const version = { name, digest, kind: implementation.kind, provenance: 'folder' } as const;
    if (!('entry' in implementation)) return version;
    const requested = { name, network, files, secrets };
    const code = { ...implementation, path: report.path, digest, files: source.files, requested };
    const build = await this.builder.build(code, missing ? undefined : variables);
    if (build instanceof BuildError) {
      const { file, line, message } = build;
      report.problems = [...report.problems, { severity: 'error', file, line, message }];
    }
    return { ...version, build };
  }

  private logFaults({ path, name, version, problems, refusal }: SkillReport): void {
    const labels = { skill: name, version };
    for (const { severity, file, line, message } of problems) {
      const level = severity === 'error' ? 'error' : 'warn';
      this.logger[level](labels, '%s', `${join(path, file)}:${line}: ${message}`);
    }
    if (refusal && !this.lifecycle.stopping.aborted) {
      const text = `${join(path, 'SKILL.md')} was not published: ${refusal.message}`;
      this.logger.error({ ...labels, code: refusal.code, details: refusal.details }, '%s', text);
    }
  }
}

/** Each skill's versions, highest first, as the first that the registry sees goes live. */
function groupByName(valid: ValidFolder[]): ValidFolder[][] {
  const highestFirst = valid.toSorted((a, b) =>
    semver.rcompare(a.skill.contract.version, b.skill.contract.version),
  );
  return [...groupBy(highestFirst, ({ skill }) => skill.contract.name).values()];
}

function installsPackages({ skill }: ValidFolder): boolean {
  return skill.source.files.some((file) => file.path === REQUIREMENTS);
}
