import {
  batchedWritesSubject,
  cancelSubject,
  decodeRunRequest,
  type RunResult,
  type Tracer,
} from '#protocol';
import type { Incoming, Responder } from '#transport';
import { Cancellations } from '#transport/in-flight';
import { addAttachments, type AskRouter } from './attachments.js';
import { AttemptServer } from './attempts/attempt-server.js';
import { limitHandlerJobs, startJob, stopAttempt } from './attempts/stages.js';
import type { SkillMasks } from './masking/skill-masks.js';
import { type Broker, ResultDelivery } from './result-delivery.js';
import type { Call, Logger, ResolveSecrets, Runner } from './run.js';
import type { ConcurrencyLimiters } from './slots/concurrency-limiters.js';
import { type Handler, Stack } from './stack.js';
import { addSecrets, cancelRead, mask, requireSecrets, startDeadline, takeSlot } from './stages.js';
import { traceCall, traceRun } from './tracing.js';
import { addUserToken, type RenewToken } from './user-token.js';

/** Any text will do: an empty reply would be taken for a heartbeat. */
const PROBE_REPLY = 'held';

export interface CallPathOptions {
  limiters: ConcurrencyLimiters;
  masks: SkillMasks;
  resolveSecrets: ResolveSecrets;
  askAboutAttachments: AskRouter;
  renewToken: RenewToken;
  maxOutputBytes: number;
  /** How many jobs may run in handlers at once, over all skills. */
  maxHandlerJobs?: number;
  logger: Logger;
  tracer?: Tracer;
}

/** Everything that happens to a call between its request and its result, outermost first. */
export function callPath(
  {
    limiters,
    masks,
    resolveSecrets,
    askAboutAttachments,
    renewToken,
    maxOutputBytes,
    maxHandlerJobs,
    logger,
    tracer,
  }: CallPathOptions,
  cancellations: Cancellations,
): Handler<Call, RunResult> {
  return (
    Stack.of<Call, RunResult>()
      // Around the queue, so that a trace shows how long the call waited.
      .through(traceCall(tracer))
      // Before any other work, so that an overloaded skill refuses calls cheaply.
      .through(takeSlot(limiters))
      .through(limitHandlerJobs(maxHandlerJobs))
      // After all waiting, because a job that has started may not be safe to give to another executor.
      .through(startJob)
      // After the wait, so that the call gets the current values.
      .through(addSecrets(resolveSecrets))
      // Around all that can fail or log, so that no text leaves with a secret in it.
      .through(mask(masks, maxOutputBytes, logger))
      .through(requireSecrets)
      .through(addUserToken(renewToken))
      // The queue watches the deadline while the call waits. From here on the runner does.
      .through(startDeadline)
      // Inside the deadline, because it cancels a read by making that pass early.
      .through(cancelRead(cancellations))
      .through(stopAttempt)
      .through(addAttachments(askAboutAttachments))
      .through(traceRun(tracer))
      .to((run) => run.runner.run(run))
  );
}

/** Takes a domain's calls from the routers, sends them down the path and delivers their results. */
export class CallServer {
  private readonly path: Handler<Call, RunResult>;
  private readonly delivery: ResultDelivery;
  private readonly attempts: AttemptServer;

  /** Closing the responder drains the server: it takes no more calls and finishes those it has. */
  constructor(
    domain: string,
    broker: Broker,
    private readonly responder: Responder,
    options: CallPathOptions,
  ) {
    const cancellations = new Cancellations();
    this.path = callPath(options, cancellations);
    this.delivery = new ResultDelivery(domain, broker, options.logger);
    this.attempts = new AttemptServer(domain, broker.connection, responder, this.delivery);
    // A router does not know which replica took a read, so all of them hear of its cancellation.
    broker.connection.subscribe(cancelSubject(domain), {
      callback(error, message) {
        if (!error) cancellations.cancel(message.string());
      },
    });
  }

  /** Returns the function that stops serving the subject. */
  serve(subject: string, runner: Runner): () => Promise<void> {
    const drains = [subject, batchedWritesSubject(subject)].map((each) =>
      this.responder.serve(each, (message) => this.answer(message, runner)),
    );
    return async () => {
      await Promise.all(drains.map((drain) => drain()));
    };
  }

  /** Call it as the responder closes, so that it need not wait for jobs that can go elsewhere. */
  handOnJobs(): void {
    this.attempts.drain();
  }

  /** Gives up on the results that no router has stored yet. */
  close(): void {
    this.attempts.close();
    this.delivery.close();
  }

  private async answer(message: Incoming, runner: Runner): Promise<void> {
    const bytes = message.data.length;
    // An empty request asks only whether anyone serves the subject.
    if (bytes === 0) {
      message.respond(PROBE_REPLY);
      return;
    }
    const request = decodeRunRequest(message.data);
    if (request.attempt !== undefined) {
      return this.attempts.serve(message, request.attempt, request, (followed) =>
        this.path({ request, bytes, runner, followed }),
      );
    }
    const result = await this.path({ request, bytes, runner });
    // After the slot is free, so that waiting for a router holds up no other call.
    await this.delivery.deliver(message, request, result);
  }
}
