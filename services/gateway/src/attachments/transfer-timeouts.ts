import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { SkillbusError } from '#protocol';
import { GatewayConfig } from '../gateway.config.js';

/** A large file may take any time, as long as its bytes keep moving. */
@Injectable()
export class TransferTimeouts {
  private readonly uploading = new WeakSet<Duplex>();

  constructor(private readonly config: GatewayConfig) {}

  /** Node has one limit for the time that every request takes to arrive. This exempts uploads. */
  applyTo(server: Server): void {
    const listeners = server.listeners('clientError');
    server.removeAllListeners('clientError');
    server.on('clientError', (error: NodeJS.ErrnoException, socket) => {
      if (error.code === 'ERR_HTTP_REQUEST_TIMEOUT' && this.uploading.has(socket)) return;
      for (const listener of listeners) Reflect.apply(listener, server, [error, socket]);
    });
  }

  /** If its reader stops early, the connection stays open for the refusal. */
  async *bodyOf(request: IncomingMessage): AsyncGenerator<Buffer> {
    const { socket } = request;
    this.uploading.add(socket);
    // The server ends a connection that times out.
    socket.setTimeout(this.config.httpReceiveTimeoutMs);
    try {
      yield* request.iterator({ destroyOnReturn: false });
    } catch {
      throw SkillbusError.of('BAD_REQUEST', 'The connection broke before the whole file had come.');
    } finally {
      this.uploading.delete(socket);
      socket.setTimeout(0);
    }
  }

  watchDownload(response: ServerResponse): void {
    response.setTimeout(this.config.httpReceiveTimeoutMs);
  }
}
