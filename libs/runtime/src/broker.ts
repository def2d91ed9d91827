import { AuthorizationError, connect, type NatsConnection } from '@nats-io/transport-node';
import pRetry from 'p-retry';
import {
  type InternalOperations,
  type InternalSubject,
  MIN_BROKER_PAYLOAD_BYTES,
  type Reply,
  type ServiceName,
  SkillbusError,
  unwrap,
} from '#protocol';
import { PERSISTENT_CONNECTION, Requester } from '#requester';
import { ConfigError, type ServiceConfig } from './config.js';
import type { Logger } from './logger.js';
import { within } from './time.js';

const FLUSH_TIMEOUT_MS = 2000;

/** A service's one connection to NATS. */
export class Broker {
  readonly requester: Requester;

  constructor(readonly connection: NatsConnection) {
    this.requester = new Requester(connection);
  }

  /** Waits for a broker that is not up yet, as services and brokers start in any order. */
  static async connect(name: ServiceName, config: ServiceConfig, logger: Logger): Promise<Broker> {
    const options = {
      ...PERSISTENT_CONNECTION,
      name: `skillbus-${name}`,
      servers: config.natsUrl,
      user: config.natsUser,
      pass: config.natsPassword,
    };
    const connection = await pRetry(() => connect(options), {
      retries: Infinity,
      minTimeout: 100,
      maxTimeout: 5000,
      onFailedAttempt({ error }) {
        if (error instanceof AuthorizationError) {
          throw new ConfigError('NATS refused SKILLBUS_NATS_USER and SKILLBUS_NATS_PASSWORD.');
        }
        logger.warn(`Waiting for NATS at ${config.natsUrl.join(', ')}: ${error.message}`);
      },
    });

    const maxPayload = connection.info?.max_payload ?? 0;
    if (maxPayload < MIN_BROKER_PAYLOAD_BYTES) {
      await connection.close();
      throw new ConfigError(
        `The broker at SKILLBUS_NATS_URL has a max_payload of ${maxPayload} bytes. ` +
          'Set "max_payload: 8MB" in its configuration.',
      );
    }
    void logOutages(connection, logger);
    return new Broker(connection);
  }

  /** Asks another service, and throws its refusal or `UNAVAILABLE` as a `SkillbusError`. */
  async ask<Subject extends InternalSubject>(
    subject: Subject,
    request: InternalOperations[Subject]['request'],
    timeoutMs = 10_000,
  ): Promise<InternalOperations[Subject]['output']> {
    const delivery = await this.requester.send(subject, JSON.stringify(request), { timeoutMs });
    if (delivery.status !== 'answered') {
      throw SkillbusError.of('UNAVAILABLE', `No service answered on ${subject}.`);
    }
    return unwrap(delivery.message.json<Reply<InternalOperations[Subject]['output']>>());
  }

  async close(): Promise<void> {
    // The last replies are still in the outgoing buffer.
    if (this.requester.connected) {
      await within(FLUSH_TIMEOUT_MS, this.connection.flush()).catch(() => undefined);
    }
    await this.connection.close();
  }
}

async function logOutages(connection: NatsConnection, logger: Logger): Promise<void> {
  for await (const status of connection.status()) {
    if (status.type === 'disconnect')
      logger.warn(`Lost the connection to NATS at ${status.server}`);
    if (status.type === 'reconnect') logger.info(`Connected again to NATS at ${status.server}`);
    if (status.type === 'error') logger.error({ err: status.error }, 'NATS reported an error');
  }
}
