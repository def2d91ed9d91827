import {
  type ApprovalRequest,
  type ControlOperation,
  type Job,
  MAX_WAIT_MS,
  type OutputOf,
  type Reply,
  type RequestOf,
} from '#protocol';
import { type Answer, type ApprovalOptions, askUser } from './approvals.js';
import { untilAborted } from './until-aborted.js';

/** Time for the user's answer to move the job on. After that it is sent again, if it was lost. */
const ANSWER_MS = 1000;

/** Sends an operation on behalf of one end user. */
export type Sender = <Name extends ControlOperation>(
  name: Name,
  request: RequestOf<Name>,
) => Promise<Reply<OutputOf<Name>>>;

export interface JobWaitOptions extends Omit<ApprovalOptions, 'confirmSecondRun'> {
  /**
   * How long to wait for a job to end. After that the reply is `JOB_RUNNING`, and the job goes on.
   * Default: no limit. The time that `confirm` takes does not count.
   */
  waitMs?: number;
  /** Called with the job as the wait begins, and whenever it changes before it ends. */
  onProgress?: (job: Job) => void;
  /** Ends the wait. The job goes on. */
  signal?: AbortSignal;
}

/** Decides how long one caller goes on waiting for a job, and asks the user when the job needs them. */
export class JobWait {
  private deadline: number;
  private readonly answers = new Map<string, Answer>();
  private operator?: { request: string; until: number };

  constructor(
    private readonly send: Sender,
    private readonly options: JobWaitOptions,
  ) {
    this.deadline = Date.now() + (options.waitMs ?? Infinity);
  }

  /** How long to wait for the job's next change. Zero or less ends the wait. */
  async timeFor(job: Job): Promise<number> {
    const limit = await this.limitFor(job);
    if (this.options.signal?.aborted) return 0;
    return Math.ceil(Math.min(MAX_WAIT_MS, Math.min(limit, this.deadline) - Date.now()));
  }

  private async limitFor({ approval, waiting, cancelling }: Job): Promise<number> {
    if (approval && (cancelling || !(await this.isPending(approval)))) return Infinity;
    if (approval?.approver === 'user') {
      return (await this.confirm(approval)) ? Date.now() + ANSWER_MS : 0;
    }
    const request = approval?.id ?? (waiting?.for === 'settlement' ? waiting.since : undefined);
    if (request === undefined) return Infinity;

    if (this.operator?.request !== request) {
      const { waitForOperatorMs = Infinity, onWait } = this.options;
      this.operator = { request, until: Date.now() + waitForOperatorMs };
      if (approval && waitForOperatorMs > 0) onWait?.(approval);
    }
    return this.operator.until;
  }

  /** A job still shows an approval for a moment after it was decided. */
  private async isPending({ id }: ApprovalRequest): Promise<boolean> {
    const found = await this.send('approvals.get', { id });
    return !found.ok || found.output.state === 'pending';
  }

  /** False if the user cannot be asked, or may not answer in this way. */
  private async confirm(approval: ApprovalRequest): Promise<boolean> {
    const answer = this.answers.get(approval.id) ?? (await this.ask(approval));
    if (!answer) return false;
    this.answers.set(approval.id, answer);
    const sent = await this.send(answer, { id: approval.id });
    // A conflict means that it was decided elsewhere, or has expired.
    return sent.ok || sent.error.retryable || sent.error.code === 'CONFLICT';
  }

  private async ask(approval: ApprovalRequest): Promise<Answer | undefined> {
    const { confirm, signal } = this.options;
    if (!confirm || signal?.aborted) return undefined;
    const timeLeft = this.deadline - Date.now();
    const answer = await untilAborted(askUser(confirm, approval), signal);
    this.deadline = Date.now() + Math.max(timeLeft, ANSWER_MS);
    return answer;
  }
}
