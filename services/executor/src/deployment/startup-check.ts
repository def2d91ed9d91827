import semver from 'semver';
import { Injectable } from '@nestjs/common';
import { groupBy } from '#json';
import { type DeployedLine, planOf } from '#protocol';
import { Lifecycle, Logger, pause } from '#service-kit';
import { ExecutorConfig } from '../config.js';
import { RegistryClient } from './registry-client.js';
import { isSound, type SkillReport } from './report.js';

const RECHECK_MS = 1000;

/** A skill's folders that share a major version. */
interface ReleaseLine extends Pick<DeployedLine, 'name' | 'line'> {
  reports: SkillReport[];
}

/** The last step before the executor is ready, once its folder is published. */
@Injectable()
export class StartupCheck {
  private notReadyReason?: string = 'loading its skills';

  constructor(
    private readonly registry: RegistryClient,
    private readonly config: ExecutorConfig,
    private readonly lifecycle: Lifecycle,
    private readonly logger: Logger,
  ) {
    lifecycle.requireForReadiness(() => this.notReadyReason);
  }

  async run(reports: SkillReport[]): Promise<void> {
    try {
      for (const line of linesOf(reports)) {
        if (this.config.track === 'canary') await this.requestRollout(line);
        else if (!line.reports.some(mayServe)) await this.waitWhileOthersServe(line);
      }
      this.notReadyReason = undefined;
    } catch (error) {
      if (!this.lifecycle.stopping.aborted) throw error;
    }
  }

  private async requestRollout({ name, reports }: ReleaseLine): Promise<void> {
    const versions = reports.filter(mayServe).flatMap(({ version }) => version ?? []);
    const [version] = semver.rsort(versions);
    if (version === undefined) return;

    const { canaryWeight: weight, canarySteps: steps, canaryHoldMs: hold_ms } = this.config;
    const plan = planOf({ weight, steps, hold_ms });
    await this.registry
      .ask('mesh.registry.try', { name, version, plan })
      .catch((error: unknown) => {
        this.logger.error({ skill: name, version }, 'No rollout was started: %s', String(error));
      });
  }

  /** Not being ready stalls a rolling update, so that the executors that can serve are kept. */
  private async waitWhileOthersServe({ name, line, reports }: ReleaseLine): Promise<void> {
    const digestsOf = (some: SkillReport[]): string[] => some.flatMap(({ digest }) => digest ?? []);
    const sound = digestsOf(reports.filter(isSound));
    const unsound = digestsOf(reports.filter((report) => !isSound(report)));
    const reason =
      `its version of ${name} is broken, refused or rolled back, and the executors that it ` +
      'would replace have one that works';

    while (
      await this.registry.ask('mesh.registry.would_displace', { name, line, sound, unsound })
    ) {
      if (this.notReadyReason !== reason)
        this.logger.error({ skill: name }, 'Not ready: %s', reason);
      this.notReadyReason = reason;
      await pause(RECHECK_MS, this.lifecycle.stopping);
    }
  }
}

function linesOf(reports: SkillReport[]): ReleaseLine[] {
  return [...groupBy(reports, ({ name }) => name)].flatMap(([name, named]) => {
    if (name === undefined) return [];
    const lines = groupBy(named, ({ version }) => semver.parse(version)?.major);
    return [...lines].map(([line, inLine]) => ({ name, line, reports: inLine }));
  });
}

function mayServe(report: SkillReport): boolean {
  const state = report.publication?.state;
  return isSound(report) && state !== undefined && state !== 'rolled_back' && state !== 'retired';
}
