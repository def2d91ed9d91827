import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { Controller } from '@nestjs/common';
import { traitsOf } from '#contract';
import { canonicalJson } from '#json';
import {
  type Actor,
  type Author,
  Catalog,
  defaultLineOf,
  DeployedVersions,
  type Line,
  lineOf,
  meshAuthor,
  Operation,
  type Release,
  rollbackTargetOf,
  stateOf,
} from '#mesh-state';
import {
  type CanaryRequest,
  type ParsedRequest,
  planOf,
  type ReleaseStatus,
  type Rollout,
  type RolloutPlan,
  SkillbusError,
} from '#protocol';
import { Internal } from '#service-kit';
import { requireCompatible } from '../releases/compatibility.js';
import { requireLine } from '../releases/lines.js';
import { ReleaseCommands } from '../releases/release-commands.js';
import { CanaryAnalysis } from './canary-analysis.js';
import { RolloutTransitions } from './rollout-transitions.js';
import {
  type Transition,
  promote,
  rollBackCanary,
  rollBackLive,
  setPaused,
  start,
  type LineChange,
} from './transitions.js';

type RolloutRequest = ParsedRequest<'rollout.pause'>;
type Decide = (line: Line, rollout: Rollout) => LineChange | undefined;

/** What people and canary executors ask of a rollout. */
@Controller()
export class RolloutController {
  constructor(
    private readonly releases: ReleaseCommands,
    private readonly analysis: CanaryAnalysis,
    private readonly transitions: RolloutTransitions,
    private readonly catalog: Catalog,
    private readonly deployed: DeployedVersions,
  ) {}

  @Operation('rollout.status')
  async status(actor: Actor, { name }: ParsedRequest<'rollout.status'>): Promise<ReleaseStatus> {
    const status = await this.releases.run(actor, name, (release) => release);
    // Judged now, so that every replica gives the same, current answer.
    for (const { rollout, live } of status.lines) {
      if (rollout && live) rollout.assessment = await this.analysis.assess(name, live, rollout);
    }
    return status;
  }

  @Operation('rollout.start')
  start(actor: Actor, request: ParsedRequest<'rollout.start'>): Promise<ReleaseStatus> {
    const { name } = request;
    const version = semver.valid(request.version) ?? request.version;
    return this.releases.run(actor, name, async () => {
      const plan = requestedPlan(request);
      await this.requireServable(name, version);
      return this.transitions.apply(actor, name, (release) => {
        const line = requireLine(release, semver.major(version));
        const running = line.rollout?.version ?? version;
        if (running !== version) {
          throw conflict(
            `${name} ${running} is being rolled out. Promote it or roll it back first.`,
          );
        }
        return this.startTransition(name, line, version, plan);
      });
    });
  }

  /** Done once for each version and plan, so that a pod that restarts changes nothing. */
  @Internal('mesh.registry.try')
  async startForCanary({ name, version, plan }: CanaryRequest, domain: string): Promise<null> {
    await this.catalog.confirm();
    const requested = canonicalJson([version, plan]);
    await this.transitions.apply(meshAuthor(`executor:${domain}`), name, (release) => {
      if (release.domain !== domain) {
        throw SkillbusError.of('FORBIDDEN', `${name} is in the domain ${release.domain}.`);
      }
      const line = requireLine(release, semver.major(version));
      const isOut = ['rolled_back', 'retired'].includes(stateOf(line, version));
      if (isOut || line.requested === requested || semver.lt(version, line.live ?? version)) {
        return undefined;
      }
      return this.startTransition(name, { ...line, requested }, version, plan);
    });
    return null;
  }

  @Operation('rollout.pause')
  pause(actor: Actor, request: RolloutRequest): Promise<ReleaseStatus> {
    return this.command(actor, request, (line, rollout) =>
      rollout.paused ? undefined : setPaused(line, rollout, true),
    );
  }

  @Operation('rollout.resume')
  resume(actor: Actor, request: RolloutRequest): Promise<ReleaseStatus> {
    return this.command(actor, request, (line, rollout) =>
      rollout.paused ? setPaused(line, rollout, false) : undefined,
    );
  }

  @Operation('rollout.promote')
  promote(actor: Actor, request: RolloutRequest): Promise<ReleaseStatus> {
    return this.command(actor, request, promote);
  }

  @Operation('rollout.rollback')
  rollBack(actor: Actor, request: RolloutRequest): Promise<ReleaseStatus> {
    return this.releases.run(actor, request.name, (release) =>
      this.takeOut(actor, release, request),
    );
  }

  private command(actor: Actor, request: RolloutRequest, decide: Decide): Promise<ReleaseStatus> {
    return this.releases.run(actor, request.name, () => this.changeRollout(actor, request, decide));
  }

  private async takeOut(
    author: Author,
    release: Release,
    request: RolloutRequest,
  ): Promise<Release> {
    const { name } = release;
    const target = targetLine(release, request);
    const { rollout, live } = target;
    if (rollout) return this.changeRollout(author, request, rollBackCanary);

    const previous = rollbackTargetOf(target);
    if (live === undefined || previous === undefined) {
      throw conflict(`${name} has no canary and no earlier version. To stop it, disable it.`);
    }
    await this.requireServable(name, previous);
    return this.transitions.apply(author, name, (current) => {
      const line = lineOf(current, live);
      if (line?.live !== live) throw conflict(`${name} has just changed. Look at its status.`);
      const reason = `${reasonOf(author, request)} ${previous} is live again.`;
      return { ...rollBackLive(line, live, previous), reason };
    });
  }

  private startTransition(
    name: string,
    line: Line,
    version: string,
    plan: RolloutPlan,
  ): Transition | undefined {
    const isUnderWay =
      line.rollout?.version === version && isDeepStrictEqual(line.rollout.plan, plan);
    if (line.live === version || isUnderWay) return undefined;

    // The live version may be another than it was when this one was published.
    const canary = this.catalog.version(name, version);
    const live = this.catalog.version(name, line.live ?? '');
    if (canary && live && semver.gt(version, live.contract.version)) {
      requireCompatible(live.contract, canary.contract, canary.override);
    }
    return start(line, version, plan, new Date().toISOString());
  }

  private changeRollout(author: Author, request: RolloutRequest, decide: Decide): Promise<Release> {
    return this.transitions.apply(author, request.name, (release) => {
      const line = targetLine(release, request);
      if (!line.rollout) throw conflict(`${release.name} has no rollout. Start one first.`);
      const change = decide(line, line.rollout);
      return change && { ...change, reason: reasonOf(author, request) };
    });
  }

  private async requireServable(name: string, version: string): Promise<void> {
    const published = this.catalog.version(name, version);
    if (!published) {
      const isRetired = lineOf(this.catalog.release(name), version)?.retired.includes(version);
      const cause = isRetired
        ? `${name} ${version} is retired for good. Publish it under a new number`
        : `${name} has no version ${version}. Publish it`;
      throw SkillbusError.of('NOT_FOUND', `${cause}, or choose a version from its status.`);
    }
    const { domain } = published.contract;
    if (traitsOf(published.contract).hasCode && !(await this.deployed.isDeployed(published))) {
      throw conflict(
        `No executor holds the code of ${name} ${version}. ` +
          `Deploy an executor of the domain ${domain} that has its folder, then try again.`,
      );
    }
  }
}

/** Without this check, a rollback that came just after the controller's would take out the live version. */
function targetLine(release: Release, { line: major, version }: RolloutRequest): Line {
  if (version === undefined) return chooseLine(release, major);
  const line = chooseLine(release, major ?? semver.major(version));
  if ((line.rollout?.version ?? line.live) === semver.valid(version)) return line;
  throw conflict(`${release.name} has moved on from ${version}. Look at its status.`);
}

/** The line that was named, or else the one with a rollout, or else the default one. */
function chooseLine(release: Release, major?: number): Line {
  if (major !== undefined) return requireLine(release, major);
  const [rolling, ...others] = Object.values(release.lines).filter((line) => line.rollout);
  if (others.length > 0) throw conflict(`${release.name} has several rollouts. Name the line.`);
  const line = rolling ?? defaultLineOf(release);
  if (!line) throw conflict(`${release.name} has no live version. Start a rollout first.`);
  return line;
}

function reasonOf({ caller }: Author, { reason }: RolloutRequest): string {
  return reason ?? `Asked for by ${caller.name}.`;
}

function conflict(message: string): SkillbusError {
  return SkillbusError.of('CONFLICT', message);
}

function requestedPlan(request: ParsedRequest<'rollout.start'>): RolloutPlan {
  const { weight, steps, hold_ms } = request;
  if (weight === undefined || (steps ?? hold_ms) === undefined) return planOf(request);
  throw SkillbusError.of('BAD_REQUEST', 'Give either a weight, or steps and a hold time.');
}
