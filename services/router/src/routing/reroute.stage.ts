import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  Catalog,
  DeployedVersions,
  lineOf,
  mayCall,
  maySee,
  type SkillVersion,
  stateOf,
} from '#mesh-state';
import { hasNeededApproval } from '../approvals/needs.js';
import { isWrite, timeLeft, type ValidCall } from '../call/call.js';
import type { Failed, Outcome } from '../call/outcome.js';
import { principalOf } from '../call/principal.js';
import type { Handler, Stage } from '../call/stage.js';
import { Circuits } from '../resilience/circuits.js';
import { fitsRange } from '../skills/choose-version.js';
import { fitsFingerprint } from '../skills/fingerprints.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { prepare, type Skill } from '../skills/skill.js';

/** The share of a read's time that a canary may use before the live version takes over. */
const CANARY_SHARE = 0.5;
/** Calls that find the same version gone share one search for a substitute for this long. */
const SUBSTITUTE_TTL_MS = 200;

/** Hands a call to another version of its line, when its canary fails or its executor is gone. */
@Injectable()
export class Reroute implements Stage<ValidCall> {
  private readonly substitutes = new LRUCache<string, Promise<SkillVersion | undefined>>({
    max: 10_000,
    ttl: SUBSTITUTE_TTL_MS,
  });

  constructor(
    private readonly catalog: Catalog,
    private readonly deployed: DeployedVersions,
    private readonly directory: SkillDirectory,
    private readonly circuits: Circuits,
  ) {}

  handle(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const kept = this.onVersionOfKey(call);
    if (kept) return this.serveMoved(kept, next);
    const onLive = call.liveVersion && this.movedTo(call.liveVersion, call);
    return onLive ? this.tryCanary(call, onLive, next) : this.serveOrSubstitute(call, next);
  }

  private async serveMoved(moved: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    return { servedBy: moved.skill, ...(await this.serveOrSubstitute(moved, next)) };
  }

  private async tryCanary(
    call: ValidCall,
    onLive: ValidCall,
    next: Handler<ValidCall>,
  ): Promise<Outcome> {
    const outcome = await next(isWrite(call) ? call : withFailover(call));
    if (outcome.ok || !mayHandOver(call, outcome)) return outcome;
    const answer = await this.serveMoved(onLive, next);
    if (answer.ok && outcome.ran === 'maybe') blameCanaryForTimeout(call);
    if (!answer.ok) this.excuseCanaryForCaller(call);
    return answer;
  }

  /** A call that fails alike on both versions, while others succeed, is not the canary's fault. */
  private excuseCanaryForCaller(call: ValidCall): void {
    const [canary, live] = call.attempts;
    if (canary?.verdict !== 'faulty' || live?.verdict !== 'faulty') return;
    if (live.version === canary.version || live.outcome !== canary.outcome) return;
    const circuit = this.circuits.of(call.skill.contract.name, canary.version);
    if (circuit.servesOthersThan(principalOf(call))) canary.verdict = 'excused';
  }

  private async serveOrSubstitute(call: ValidCall, next: Handler<ValidCall>): Promise<Outcome> {
    const outcome = await next(call);
    if (outcome.ok || !outcome.unserved || outcome.verdict !== 'unreachable') return outcome;

    const substitute = await this.substituteFor(call.skill);
    const moved = substitute && this.movedTo(prepare(substitute), call);
    return moved ? { ...(await next(moved)), servedBy: moved.skill } : outcome;
  }

  /** A write's retries keep to the version of its first try, unless that was rolled back or removed. */
  private onVersionOfKey(call: ValidCall): ValidCall | undefined {
    const { name, keyVersion, skill } = call;
    if (keyVersion === undefined || keyVersion === skill.contract.version) return undefined;
    const line = lineOf(this.catalog.release(name), keyVersion);
    const first = this.directory.find(name, keyVersion);
    if (!line || !first || stateOf(line, keyVersion) === 'rolled_back') return undefined;
    return this.movedTo(first, call);
  }

  private substituteFor({ contract: { name, version } }: Skill): Promise<SkillVersion | undefined> {
    const id = `${name} ${version}`;
    const search = this.substitutes.get(id) ?? this.search(name, version);
    this.substitutes.set(id, search, { noUpdateTTL: true });
    return search;
  }

  private async search(name: string, version: string): Promise<SkillVersion | undefined> {
    // The executor that took its place may have published only a moment ago.
    await this.catalog.refresh();
    const line = lineOf(this.catalog.release(name), version);
    if (!line || line.versions.length < 2) return undefined;

    const highest = await this.deployed.highestOnStable(this.deployed.candidatesIn(name, line));
    const live = line.live === undefined ? undefined : this.catalog.version(name, line.live);
    // Asked last: an executor that started meanwhile must not get a staged version into traffic.
    return live && (await this.deployed.isDeployed(live)) ? live : highest;
  }

  /** The call on another version, if it would have passed every check on the way there. */
  private movedTo(skill: Skill, call: ValidCall): ValidCall | undefined {
    const { contract } = skill;
    const { key, headers } = call;
    const checked = skill.checkInput(call.sent.value);
    const isAllowed =
      // A pipeline or a job that has begun goes on as it began.
      (!call.run?.hasBegun || contract.version === call.keyVersion) &&
      skill.runsAsJob === call.skill.runsAsJob &&
      contract.effect === call.skill.contract.effect &&
      fitsRange(contract.version, headers.version) &&
      mayCall(key, contract) &&
      (call.parent !== undefined || maySee(key, contract)) &&
      (call.user !== undefined || !contract.requires_user) &&
      fitsFingerprint(this.catalog, skill, headers.fingerprint);
    if (!checked.ok || !isAllowed) return undefined;
    const moved = { ...call, skill, input: checked.value };
    return hasNeededApproval(moved) ? moved : undefined;
  }
}

function withFailover(call: ValidCall): ValidCall {
  const share = Date.now() + timeLeft(call) * CANARY_SHARE;
  return { ...call, canFailOver: true, deadline: share };
}

/** A write goes to the live version only if the canary's handler was never entered. */
function mayHandOver(call: ValidCall, failed: Failed): boolean {
  if (isWrite(call)) return failed.unserved === true;
  const fatal = call.skill.contract.rollout?.fatal_errors ?? [];
  return failed.remedy !== 'none' || fatal.includes(failed.error.code);
}

/** A caller's short deadline is no excuse for a canary if the live version met it with ease. */
function blameCanaryForTimeout({ attempts }: ValidCall): void {
  const [canary, live] = attempts;
  if (canary?.verdict !== 'excused' || canary.outcome !== 'TIMEOUT' || !live) return;
  if (live.duration_ms < canary.duration_ms / 2) canary.verdict = 'faulty';
}
