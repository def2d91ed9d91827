import { type Readable, Transform } from 'node:stream';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { MEBIBYTE, SkillbusError, MCP_PATH } from '#protocol';
import { Metrics, sha256 } from '#service-kit';
import { Forwarder } from './forwarder.js';
import { bearerIn, McpKeys } from './mcp/mcp-keys.js';
import { authorizationOf } from './sign-in/session.js';

/** Anyone may send this much, as they may in headers, so that an ordinary call needs no lookup. */
const MAX_UNCHECKED_BYTES = 16 * 1024;
const MAX_BYTES_PER_CALLER = 64 * MEBIBYTE;
/** About what a transfer of an attachment holds, however large the file is. */
const BYTES_PER_TRANSFER = 2 * MEBIBYTE;

declare module 'fastify' {
  interface FastifyContextConfig {
    /** The route never holds its whole body, and calls `admitTransfer` itself. */
    streamsBody?: true;
  }
}

/** This only lets a body be read. The mesh still checks the key of every request. */
const KEY_REMEMBERED_MS = 60_000;

/** Closing at once would reset the connection, and a client that is still sending would miss its reply. */
const LINGER_MS = 2000;

/** Why a body may not grow by this many more bytes, if it may not. */
type Allowance = (bytes: number) => SkillbusError | undefined;

/** Bounds the memory that request bodies take: a little for anyone, and more for each known caller. */
@Injectable()
export class BodyLimits {
  private readonly bytesByCaller = new Map<string, number>();
  private readonly callersByKey = new LRUCache<string, string>({
    max: 10_000,
    ttl: KEY_REMEMBERED_MS,
  });
  private readonly refused;

  constructor(
    private readonly forwarder: Forwarder,
    private readonly keys: McpKeys,
    metrics: Metrics,
  ) {
    this.refused = metrics.counter({
      name: 'skillbus_gateway_refused_bodies_total',
      help: 'Requests that the gateway refused without reading their whole body.',
      labelNames: ['code'],
    });
  }

  applyTo(server: FastifyInstance): void {
    server.addHook('preParsing', (request, response, body, done) => {
      if (lengthOf(request) <= MAX_UNCHECKED_BYTES || request.routeOptions.config.streamsBody)
        done();
      else this.limit(request, response, body).then((limited) => done(null, limited), done);
    });
    server.addHook('onResponse', ({ raw }, _response, done) => {
      if (!raw.complete) setTimeout(() => raw.complete || raw.socket.destroy(), LINGER_MS).unref();
      done();
    });
  }

  /** Counts an upload or a download against its caller's share, or throws. */
  async admitTransfer(request: FastifyRequest, response: FastifyReply): Promise<void> {
    const refusal = this.shareOf(await this.callerOf(request), response)(BYTES_PER_TRANSFER);
    if (refusal) throw this.counted(refusal);
  }

  private async limit(
    request: FastifyRequest,
    response: FastifyReply,
    body: Readable,
  ): Promise<Readable> {
    const allowance = await this.callerOf(request).then(
      (caller) => this.shareOf(caller, response),
      (refusal: unknown) => {
        if (!(refusal instanceof SkillbusError)) throw refusal;
        // A body of unknown length may yet be small, and signing in needs no key.
        if (lengthOf(request) === Infinity) return uncheckedAllowance(refusal);
        throw this.counted(refusal);
      },
    );
    const limited = new Transform({
      transform: (chunk: Buffer, _encoding, pass) => {
        const refusal = allowance(chunk.length);
        pass(refusal && this.counted(refusal), chunk);
      },
    });
    return body.pipe(limited);
  }

  private async callerOf(request: FastifyRequest): Promise<string> {
    const authorization =
      request.routeOptions.url === MCP_PATH
        ? `Bearer ${await this.keys.keyFor(bearerIn(request.headers.authorization))}`
        : authorizationOf(request);
    const hash = sha256(authorization ?? '');
    const known = this.callersByKey.get(hash);
    if (known !== undefined) return known;
    const reply = await this.forwarder.ask('whoami', {}, authorization);
    if (!reply.ok) throw new SkillbusError(reply.error);
    this.callersByKey.set(hash, reply.output.caller.id);
    return reply.output.caller.id;
  }

  /** A body is held until its request has been answered or given up. */
  private shareOf(caller: string, response: FastifyReply): Allowance {
    const add = (bytes: number): number => {
      const total = (this.bytesByCaller.get(caller) ?? 0) + bytes;
      if (total > 0) this.bytesByCaller.set(caller, total);
      else this.bytesByCaller.delete(caller);
      return total;
    };
    let held = 0;
    response.raw.once('close', () => add(-held));
    return (bytes) => {
      if (response.raw.closed) return undefined;
      held += bytes;
      if (add(bytes) <= MAX_BYTES_PER_CALLER) return undefined;
      return SkillbusError.of(
        'OVERLOADED',
        `This caller has over ${MAX_BYTES_PER_CALLER / MEBIBYTE} MiB of requests in progress, so ` +
          'this one did not run. Send fewer large requests at once.',
        { retry_after_ms: 1000 },
      );
    };
  }

  private counted(refusal: SkillbusError): SkillbusError {
    this.refused.inc({ code: refusal.code });
    return refusal;
  }
}

function lengthOf({ headers }: FastifyRequest): number {
  return headers['transfer-encoding'] ? Infinity : Number(headers['content-length'] ?? 0);
}

function uncheckedAllowance(refusal: SkillbusError): Allowance {
  let received = 0;
  return (bytes) => ((received += bytes) > MAX_UNCHECKED_BYTES ? refusal : undefined);
}
