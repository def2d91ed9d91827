import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import semver from 'semver';
import { ConfigError, Lifecycle, Logger } from '#runtime';
import { type LoadedSkill, loadSkills } from '#skill-folder';
import { Provisions } from '../calls/provisions.js';
import { DiskCache } from '../code/disk-cache.js';
import { REQUIREMENTS } from '../code/python.js';
import { ExecutorConfig } from '../config.js';
import { inParallel } from './in-parallel.js';
import { Publisher } from './publisher.js';
import type { ShelfEntry, ShelfReport } from './report.js';
import { ServedCode } from './served-code.js';

const WIDTH = 8;

interface Folder {
  entry: ShelfEntry;
  skill: LoadedSkill['skill'];
}

/** A folder whose contract is sound. */
interface Item extends Folder {
  skill: NonNullable<Folder['skill']>;
}

/** The executor's folder of skills. Each round reads it, serves its code and then publishes it. */
@Injectable()
export class SkillShelf implements OnModuleInit, OnApplicationBootstrap {
  private latest: Promise<ShelfReport> = Promise.resolve({ skills: [] });
  private next?: Promise<ShelfReport>;
  private firstRoundEnded = false;
  private unprepared = 0;
  /** By folder. It is served on while an edit of that folder is broken or refused. */
  private acceptedDigests = new Map<string, string | undefined>();

  constructor(
    private readonly code: ServedCode,
    private readonly publisher: Publisher,
    private readonly provisions: Provisions,
    private readonly cache: DiskCache,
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
    await this.cache.open();
  }

  onApplicationBootstrap(): void {
    this.lifecycle.requireForReadiness(() => {
      const onlyAwaitsRegistry = this.publisher.registryIsAway && this.unprepared === 0;
      return this.firstRoundEnded || onlyAwaitsRegistry ? undefined : 'loading its skills';
    });
    this.reload().then(
      () => this.code.prune(),
      (err: unknown) => this.logger.error({ err }, 'Could not read SKILLBUS_SKILLS_DIR'),
    );
  }

  /** Rounds never overlap, and those who ask during one share the next. Waits for the registry. */
  reload(): Promise<ShelfReport> {
    const start = (): Promise<ShelfReport> => {
      this.next = undefined;
      return this.round();
    };
    return (this.latest = this.next ??= this.latest.then(start, start));
  }

  /** The result of the latest round, once it has ended. */
  published(): Promise<ShelfReport> {
    return this.latest;
  }

  private async round(): Promise<ShelfReport> {
    const { skillsDir, domain } = this.config;
    const found = skillsDir === undefined ? [] : await loadSkills(skillsDir);
    const folders = found
      .filter(({ skill }) => !skill || skill.contract.domain === domain)
      .map(({ skill, ...entry }): Folder => ({ entry, skill }));
    const items = folders.filter((folder): folder is Item => folder.skill !== undefined);

    // Installing packages can take minutes, which no other skill should have to wait.
    const families = familiesOf(items);
    const slow = families.filter((family) => family.some(installsPackages));
    const quick = families.filter((family) => !slow.includes(family));
    this.unprepared = items.length;
    await Promise.all([this.shelve(quick), ...slow.map((family) => this.shelve([family]))]);

    this.acceptedDigests = new Map(
      folders.map(({ entry: { path, publication } }) => [
        path,
        publication?.digest ?? this.acceptedDigests.get(path),
      ]),
    );
    const current = items.map(({ skill }) => skill.digest);
    this.code.keepOnly(new Set([...current, ...this.acceptedDigests.values()]));

    const skills = folders.map(({ entry }) => entry);
    for (const entry of skills) this.logFaults(entry);
    this.firstRoundEnded = true;
    return { skills };
  }

  /** Subscriptions and publications share a connection, so the broker has them in this order. */
  private async shelve(families: Item[][]): Promise<void> {
    await inParallel(families.flat(), WIDTH, async (item) => {
      await this.prepare(item);
      this.unprepared--;
    });
    await inParallel(families, WIDTH, async (versions) => {
      for (const { entry, skill } of versions) {
        // Code that does not build must not replace what this folder published before.
        const isBroken = entry.problems.some(({ severity }) => severity === 'error');
        if (isBroken && this.acceptedDigests.get(entry.path)) continue;

        Object.assign(entry, await this.publisher.publish(skill.source));
      }
    });
  }

  private async prepare({ entry, skill: { contract, source, digest } }: Item): Promise<void> {
    const { lack } = this.provisions.for(contract);
    if (lack) this.logger.warn({ skill: contract.name, version: contract.version }, '%s', lack);

    const { implementation } = contract;
    if (!('entry' in implementation)) return;
    const code = { ...implementation, path: entry.path, digest, files: source.files };
    const fault = await this.code.serve(contract.name, code);
    if (!fault) return;
    const { file, line, message } = fault;
    entry.problems = [...entry.problems, { severity: 'error', file, line, message }];
  }

  private logFaults({ path, name, version, problems, refusal }: ShelfEntry): void {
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
function familiesOf(items: Item[]): Item[][] {
  const families = new Map<string, Item[]>();
  const highestFirst = items.toSorted((a, b) =>
    semver.rcompare(a.skill.contract.version, b.skill.contract.version),
  );
  for (const item of highestFirst) {
    const { name } = item.skill.contract;
    families.set(name, [...(families.get(name) ?? []), item]);
  }
  return [...families.values()];
}

function installsPackages({ skill }: Item): boolean {
  return skill.source.files.some((file) => file.path === REQUIREMENTS);
}
