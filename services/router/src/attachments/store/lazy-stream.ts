import {
  type ApiError,
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type StreamConfig,
} from '@nats-io/jetstream';
import type { Broker, Storage } from '#service-kit';

const READ_TIMEOUT_MS = 5000;
const ABSENT: number[] = [JetStreamApiCodes.NoMessageFound, JetStreamApiCodes.StreamNotFound];

interface ReadAnswer {
  message?: { subject: string; seq: number; data?: string };
  error?: ApiError;
}

interface StoredMessage {
  subject: string;
  sequence: number;
  data: Buffer;
}

/** A stream with one message on each subject. It is made by the first upload, so most meshes have none. */
export class LazyStream {
  private created?: Promise<void>;

  constructor(
    private readonly config: Partial<StreamConfig> & { name: string },
    private readonly storage: Storage,
    private readonly broker: Broker,
  ) {}

  create(): Promise<void> {
    const config = { max_msgs_per_subject: 1, discard: DiscardPolicy.New, ...this.config };
    return (this.created ??= this.storage.stream(config).catch((error: unknown) => {
      this.created = undefined;
      throw error;
    }));
  }

  get(subject: string): Promise<StoredMessage | undefined> {
    return this.read({ last_by_subj: subject });
  }

  /** The first message after a sequence whose subject matches the filter. */
  next(filter: string, after: number): Promise<StoredMessage | undefined> {
    return this.read({ next_by_subj: filter, seq: after + 1 });
  }

  async purge(filter: string): Promise<void> {
    const { streams } = await this.storage.manager();
    await streams.purge(this.config.name, { filter });
  }

  /** Asks the stream's leader. The client's own `getMessage` decodes base64 a character at a time. */
  private async read(query: object): Promise<StoredMessage | undefined> {
    const subject = `$JS.API.STREAM.MSG.GET.${this.config.name}`;
    const options = { timeoutMs: READ_TIMEOUT_MS, heartbeats: false };
    const delivery = await this.broker.requester.send(subject, JSON.stringify(query), options);
    if (delivery.status !== 'answered') throw new Error(`No stream answered on ${subject}.`);
    const { message, error } = delivery.message.json<ReadAnswer>();
    if (error && !ABSENT.includes(error.err_code)) throw new JetStreamApiError(error);
    if (!message) return undefined;
    const data = Buffer.from(message.data ?? '', 'base64');
    return { subject: message.subject, sequence: message.seq, data };
  }
}
