import { connect, type NatsConnection } from '@nats-io/transport-node';
import {
  batchedWritesSubject,
  decodeRunResult,
  encodeRunRequest,
  type ErrorBody,
  type InternalOperations,
  type InternalSubject,
  RESULT_STORED,
  storedResultsSubject,
  type RunRequest,
  type RunResult,
  versionSubject,
} from '#protocol';
import { Batcher, Requester } from '#transport';

type Answer<Subject extends InternalSubject> =
  { output: InternalOperations[Subject]['output'] } | { error: ErrorBody };

/** Plays the router's and the registry's parts on a real broker, to decide what they answer. */
export class Peers {
  private constructor(readonly connection: NatsConnection) {}

  static async connect(servers: string): Promise<Peers> {
    return new Peers(await connect({ servers }));
  }

  async answer<Subject extends InternalSubject>(
    subject: Subject,
    decide: (request: InternalOperations[Subject]['request']) => Answer<Subject>,
  ): Promise<void> {
    this.connection.subscribe(`${subject}.*`, {
      callback(_, message) {
        const answer = decide(message.json());
        message.respond(JSON.stringify({ ok: 'output' in answer, ...answer }));
      },
    });
    await this.connection.flush();
  }

  /** Rejects when no executor holds the code. */
  async run(request: RunRequest, acknowledgement = RESULT_STORED): Promise<RunResult> {
    const options = { timeout: 30_000 };
    const reply = await this.connection.request(subjectOf(request), encode(request), options);
    reply.respond(acknowledgement);
    return decodeRunResult(reply.data);
  }

  /** Sends writes as one batch, and acknowledges none. */
  runBatch(requests: RunRequest[]): Promise<RunResult>[] {
    const batcher = new Batcher(new Requester(this.connection, '_INBOX'));
    return requests.map(async (request) => {
      const subject = batchedWritesSubject(subjectOf(request));
      const delivery = await batcher.send(subject, encode(request), { timeoutMs: 30_000 });
      if (delivery.status !== 'answered') throw new Error(`The write was ${delivery.status}.`);
      return decodeRunResult(delivery.message.data);
    });
  }

  acknowledge({ held }: RunResult): void {
    if (!held) throw new Error('The result did not come in a batch.');
    const subject = storedResultsSubject('default', held.executor);
    this.connection.publish(subject, JSON.stringify([held.id]));
  }
}

function subjectOf({ skill }: RunRequest): string {
  return versionSubject('stable', { ...skill, domain: 'default' });
}

function encode({ skill, input_json, ...context }: RunRequest): string | Uint8Array {
  return encodeRunRequest(JSON.stringify(skill), context, input_json);
}
