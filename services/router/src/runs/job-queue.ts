import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { RetentionPolicy } from '@nats-io/jetstream';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type OutgoingMessage, sha256, Storage } from '#service-kit';
import { BucketWriter } from '../storage/bucket-writer.js';
import { retryUpdate } from '../storage/retry-update.js';
import type { JobRecord, JobRequest, Wait } from './run-record.js';

export const JOB_STREAM = 'SKILLBUS_JOBS';

const LANE_PREFIX = 'mesh.jobs.ready.';
const TIMER_PREFIX = 'mesh.jobs.timer.';
const KEEP_TRYING_MS = 10_000;
/** A job that has been trying the same thing for this long counts as stuck. */
const STUCK_AFTER_MS = 10 * 60_000;

export type StuckReason = Extract<Wait['for'], 'settlement' | 'retry'>;

export interface QueueCounts {
  /** The messages in each lane, whether they wait or a router holds them. */
  lanes: Map<string, number>;
  timers: number;
}

/** What a person has done, such as cancelling, is `urgent`, and does not wait behind new jobs. */
type Priority = 'normal' | 'urgent';

/** Each caller has its own lanes for each skill, so no backlog stands in front of another's job. */
export function laneOf(
  { key, skill }: Pick<JobRequest, 'key' | 'skill'>,
  priority: Priority = 'normal',
): string {
  return sha256(`${key.caller.id} ${skill} ${priority}`).slice(0, 24);
}

export function laneSubject(lane: string): string {
  return LANE_PREFIX + lane;
}

/**
 * Every unfinished job has a message here: in a lane, or as a timer that will put one there. A
 * message holds only the job's id, and one too many does no harm.
 */
@Injectable()
export class JobQueue implements OnModuleInit {
  readonly events = new EventEmitter<{ queued: [lane: string] }>();
  private backlogs = new Map<string, number>();
  private readonly writer: BucketWriter;

  constructor(private readonly storage: Storage) {
    this.writer = new BucketWriter(storage);
  }

  /** It has no size limit, as schedules forbid `discard: new`. The store of runs bounds it. */
  onModuleInit(): Promise<void> {
    return this.storage.stream({
      name: JOB_STREAM,
      subjects: ['mesh.jobs.>'],
      retention: RetentionPolicy.Workqueue,
      allow_msg_schedules: true,
      allow_atomic: true,
    });
  }

  async wake({ id, request }: JobRecord, priority?: Priority): Promise<void> {
    const lane = laneOf(request, priority);
    this.backlogs.set(lane, this.backlogOf(lane) + 1);
    this.events.emit('queued', lane);
    await this.publish({ subject: laneSubject(lane), body: id });
  }

  /** Gives the timer's subject. No two are alike, so clearing an old timer never clears a new one. */
  async setTimer({ id, request }: JobRecord, at: number, wait?: Wait): Promise<string> {
    const reason = (wait && stuckReasonOf(wait)) ?? 'waiting';
    const subject = `${TIMER_PREFIX}${reason}.${randomBytes(6).toString('hex')}.${id}.${at}`;
    const headers = {
      'Nats-Schedule': `@at ${new Date(at).toISOString()}`,
      'Nats-Schedule-Target': laneSubject(laneOf(request)),
    };
    await this.publish({ subject, body: id, headers });
    return subject;
  }

  /** If it fails, the timer only wakes the job for nothing. */
  async clearTimer(subject: string): Promise<void> {
    if (Number(subject.split('.').at(-1)) < Date.now()) return;
    const { streams } = await this.storage.manager();
    const clear = async (): Promise<void> => {
      const timer = await streams.getMessage(JOB_STREAM, { last_by_subj: subject });
      if (timer) await streams.deleteMessage(JOB_STREAM, timer.seq, false);
    };
    await clear().catch(() => undefined);
  }

  /** As of the last `count`, with what this router has added since. */
  backlogOf(lane: string): number {
    return this.backlogs.get(lane) ?? 0;
  }

  async count(): Promise<QueueCounts> {
    const { messages, subjects } = await this.subjects(`${LANE_PREFIX}*`);
    const lanes = new Map(subjects.map(([name, count]) => [name.slice(LANE_PREFIX.length), count]));
    this.backlogs = new Map(lanes);
    return { lanes, timers: subjects.reduce((rest, [, count]) => rest - count, messages) };
  }

  /** How many messages routers are holding. */
  async held(): Promise<number> {
    const { consumers } = await this.storage.manager();
    let held = 0;
    for await (const { num_ack_pending } of consumers.list(JOB_STREAM)) held += num_ack_pending;
    return held;
  }

  /** The ids of jobs that were stuck when they last set a timer, newest first. */
  async stuck(reason: StuckReason): Promise<string[]> {
    const { subjects } = await this.subjects(`${TIMER_PREFIX}${reason}.>`);
    const ids = subjects.flatMap(([subject]) => subject.split('.').at(-2) ?? []);
    return [...new Set(ids)].sort().reverse();
  }

  private async subjects(
    filter: string,
  ): Promise<{ messages: number; subjects: [string, number][] }> {
    const { streams } = await this.storage.manager();
    const { state } = await streams.info(JOB_STREAM, { subjects_filter: filter });
    return { messages: state.messages, subjects: Object.entries(state.subjects ?? {}) };
  }

  private async publish(message: OutgoingMessage): Promise<void> {
    await retryUpdate(() => this.writer.write(message, ''), KEEP_TRYING_MS);
  }
}

function stuckReasonOf(wait: Wait): StuckReason | undefined {
  if (wait.for === 'settlement') return wait.for;
  return wait.for === 'retry' && Date.now() - wait.since > STUCK_AFTER_MS ? wait.for : undefined;
}
