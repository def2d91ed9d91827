import 'reflect-metadata';
import {
  Catch,
  type DynamicModule,
  type ExceptionFilter,
  Module,
  type Provider,
  type Type,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { pino, type Logger as Pino } from 'pino';
import { type Observable, throwError } from 'rxjs';
import type { ServiceName } from '#protocol';
import { BackgroundLoops } from './background-loops.js';
import { Broker } from './broker.js';
import { ConfigError, type Environment } from './config.js';
import { Lifecycle } from './lifecycle.js';
import { Logger, nestLogger } from './logger.js';
import { MetricsServer } from './metrics-server.js';
import { Metrics } from './metrics.js';
import { NatsTransport } from './nats-transport.js';
import { Outbound } from './outbound/outbound.js';
import { ProbesController } from './probes.controller.js';
import { reportReadiness } from './readiness-metric.js';
import { ServiceConfig } from './service.config.js';
import { Storage } from './storage.js';
import { within } from './time.js';
import { Tracing } from './tracing/tracing.js';

/** Injects the variables that the service was started with, which need not be `process.env`. */
export const ENVIRONMENT = Symbol('ENVIRONMENT');

interface ServerOptions {
  certificate?: { cert: string; key: string };
  /** The proxies whose `X-Forwarded-For` is believed. */
  trustProxy?: string[];
}

export interface ServiceDefinition {
  name: ServiceName;
  config: new (env: Environment) => ServiceConfig;
  module: Type;
  /** For a service whose HTTP server is open to callers. */
  serverOptions?(config: ServiceConfig): ServerOptions;
  /** Runs before the application starts, for a service that serves HTTP of its own. */
  configure?(app: NestFastifyApplication): void;
}

/** Services that run in one process are given the same logger and metrics. */
export interface ServiceHost {
  env: Environment;
  logger?: Pino;
  metrics?: Metrics;
  /** For the service's optional dependencies. */
  providers?: Provider[];
}

export interface RunningService {
  /** Where its probes and metrics are served. */
  url: string;
  /** Finds one of its providers. */
  get<Provided>(type: Type<Provided>): Provided;
  /** Resolves to false if work was still unfinished when the shutdown timeout ran out. */
  stop(): Promise<boolean>;
}

@Module({ controllers: [ProbesController], providers: [MetricsServer] })
class RuntimeModule {}

/** Nest's default filter would replace every error with a generic one before the transport saw it. */
@Catch()
class PassErrorsToTransport implements ExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

export async function startService(
  definition: ServiceDefinition,
  host: ServiceHost,
): Promise<RunningService> {
  const config = new definition.config(host.env);
  const logger = (host.logger ?? pino({ timestamp: pino.stdTimeFunctions.isoTime })).child(
    { service: definition.name },
    { level: config.logLevel },
  );
  const outbound = new Outbound(host.env);
  const tracing = await Tracing.start(definition.name, host.env, logger);
  const broker = await Broker.connect(definition.name, config, logger);
  const transport = new NatsTransport(definition.name, broker, logger);
  const lifecycle = new Lifecycle();
  lifecycle.requireForReadiness(() =>
    broker.requester.connected ? undefined : 'not connected to NATS',
  );
  const metrics = host.metrics ?? new Metrics();
  reportReadiness(definition.name, lifecycle, metrics);

  let app: NestFastifyApplication | undefined;
  const stop = async (): Promise<boolean> => {
    lifecycle.beginShutdown();
    // Requests finish first: closing the application destroys the providers that they use.
    const drained = await within(config.shutdownTimeoutMs, transport.close().then(succeeded));
    const closed = await within(
      config.shutdownTimeoutMs,
      Promise.resolve(app?.close()).then(succeeded),
    );
    await Promise.all([broker.close(), outbound.close(), tracing.tracer?.close()]);
    return Boolean(drained && closed);
  };

  try {
    const started = (app = await createApplication(definition, config, logger, [
      { provide: definition.config, useValue: config },
      { provide: ServiceConfig, useValue: config },
      { provide: ENVIRONMENT, useValue: host.env },
      { provide: Logger, useValue: logger },
      { provide: Metrics, useValue: metrics },
      { provide: Tracing, useValue: tracing },
      { provide: Outbound, useValue: outbound },
      { provide: Lifecycle, useValue: lifecycle },
      { provide: Broker, useValue: broker },
      { provide: NatsTransport, useValue: transport },
      Storage,
      BackgroundLoops,
      ...(host.providers ?? []),
    ]));
    endConnectionsWhenStopping(started, lifecycle);
    await listen(started, transport, config);
    transport.requireHandlers();
    const url = await started.getUrl();
    logger.info({ url }, 'ready');
    return { url, stop, get: (type) => started.get(type) };
  } catch (error) {
    await stop().catch(() => undefined);
    throw error;
  }
}

function succeeded(): true {
  return true;
}

async function createApplication(
  definition: ServiceDefinition,
  config: ServiceConfig,
  logger: Logger,
  providers: Provider[],
): Promise<NestFastifyApplication> {
  const root: DynamicModule = {
    module: definition.module,
    imports: [{ module: RuntimeModule, global: true, providers, exports: providers }],
  };
  const options = { logger: nestLogger(logger), abortOnError: false, bodyParser: false };
  const adapter = httpAdapter(config, definition.serverOptions?.(config));
  const app = await NestFactory.create<NestFastifyApplication>(root, adapter, options);
  definition.configure?.(app);
  return app;
}

/** Fastify would wait for ever for a request that stalls, and Node looks for one only every 30 s. */
function httpAdapter(
  { httpReceiveTimeoutMs: requestTimeout }: ServiceConfig,
  { certificate, trustProxy }: ServerOptions = {},
): FastifyAdapter {
  const http = { requestTimeout, connectionsCheckingInterval: 1000 };
  const options = { requestTimeout, trustProxy };
  if (!certificate) return new FastifyAdapter({ ...options, http });
  const https = { ...http, ...certificate, handshakeTimeout: requestTimeout };
  return new FastifyAdapter({ ...options, https });
}

/** A kept-alive connection that was busy when shutdown began would hold the server open. */
function endConnectionsWhenStopping(app: NestFastifyApplication, { stopping }: Lifecycle): void {
  const server = app.getHttpAdapter().getInstance();
  server.addHook('onSend', (_request, reply, payload, done) => {
    if (stopping.aborted) reply.header('Connection', 'close');
    done(null, payload);
  });
}

async function listen(
  app: NestFastifyApplication,
  transport: NatsTransport,
  config: ServiceConfig,
): Promise<void> {
  const nats = app.connectMicroservice({ strategy: transport }, { deferInitialization: true });
  nats.useGlobalFilters(new PassErrorsToTransport());
  await app.init();
  await app.startAllMicroservices();
  try {
    await app.listen(config.httpPort, config.httpHost);
  } catch (cause) {
    throw new ConfigError(
      `Cannot listen on SKILLBUS_HTTP_HOST and SKILLBUS_HTTP_PORT: ${(cause as Error).message}.`,
      { cause },
    );
  }
}
