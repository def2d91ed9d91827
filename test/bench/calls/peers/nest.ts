import 'reflect-metadata';
import { Controller, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  ClientProxyFactory,
  MessagePattern,
  type MicroserviceOptions,
  Payload,
  RpcException,
  Transport,
} from '@nestjs/microservices';
import { Ajv } from 'ajv';
import CircuitBreaker from 'opossum';
import { collectDefaultMetrics, Counter, Histogram } from 'prom-client';
import { firstValueFrom } from 'rxjs';
import {
  type Call,
  handler,
  type Input,
  INPUT_SCHEMA,
  type Output,
  OUTPUT_SCHEMA,
} from '../workload.js';
import type { Peer } from './peer.js';

/** Nest's stock NATS transport, with ajv, opossum and prom-client in the router. */
export const peer: Peer = {
  executor: (url) => listen(url, ExecutorController),
  router: async (url) => listen(url, routerController(await clientOf(url, 'nest.executor'))),
  client: (url) => clientOf(url, 'nest.router'),
};

@Controller()
class ExecutorController {
  @MessagePattern('nest.executor')
  run(@Payload() input: Input): Output {
    return handler(input);
  }
}

function routerController(execute: Call): Type {
  const ajv = new Ajv();
  const [isInput, isOutput] = [ajv.compile(INPUT_SCHEMA), ajv.compile(OUTPUT_SCHEMA)];
  const breaker = new CircuitBreaker(execute, { timeout: 10_000 });
  const calls = new Counter({ name: 'calls_total', help: 'Calls.', labelNames: ['outcome'] });
  const duration = new Histogram({ name: 'call_seconds', help: 'Their time.' });
  collectDefaultMetrics();

  @Controller()
  class RouterController {
    @MessagePattern('nest.router')
    async route(@Payload() input: Input): Promise<Output> {
      const stopTimer = duration.startTimer();
      if (!isInput(input)) throw new RpcException('The input is not valid.');
      const output = await breaker.fire(input);
      if (!isOutput(output)) throw new RpcException('The output is not valid.');
      calls.inc({ outcome: 'ok' });
      stopTimer();
      return output;
    }
  }
  return RouterController;
}

async function listen(url: string, controller: Type): Promise<string> {
  @Module({ controllers: [controller] })
  class Root {}

  const options = { servers: [url], queue: 'nest' };
  const app = await NestFactory.createMicroservice<MicroserviceOptions>(Root, {
    transport: Transport.NATS,
    options,
    logger: ['error'],
  });
  await app.listen();
  return url;
}

async function clientOf(url: string, pattern: string): Promise<Call> {
  const client = ClientProxyFactory.create({
    transport: Transport.NATS,
    options: { servers: [url] },
  });
  await client.connect();
  return (input) => firstValueFrom(client.send<Output>(pattern, input));
}
