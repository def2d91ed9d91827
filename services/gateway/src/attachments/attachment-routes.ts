import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { type AskMesh, download, upload } from '#client/attachments';
import { patiently } from '#client/delivery';
import {
  ATTACHMENTS_PATH as PATH,
  carriesChunk,
  type OutputOf,
  type Reply,
  unwrap,
} from '#protocol';
import { limitHeapGrowthForChunk, newId } from '#service-kit';
import { BodyLimits } from '../body-limits.js';
import { Forwarder } from '../forwarder.js';
import { headersOf } from '../headers-of.js';
import { sendReply } from '../send-reply.js';
import { authorizationOf } from '../sign-in/session.js';
import { describeUpload, downloadHeaders } from './headers.js';
import { TransferTimeouts } from './transfer-timeouts.js';

type ByName = FastifyRequest<{ Querystring: { name?: string | string[] } }>;
type ById = FastifyRequest<{ Params: { id: string } }>;

/** Turns a stream of bytes into the requests for its chunks, and back. */
@Injectable()
export class AttachmentRoutes {
  constructor(
    private readonly forwarder: Forwarder,
    private readonly bodyLimits: BodyLimits,
    private readonly timeouts: TransferTimeouts,
  ) {}

  /** They are Fastify's own routes, because Nest's share one parser, which reads a body whole. */
  applyTo(server: FastifyInstance): void {
    this.timeouts.applyTo(server.server);
    void server.register((routes, _options, done) => {
      routes.removeAllContentTypeParsers();
      routes.addContentTypeParser('*', (_request, _body, parsed) => parsed(null));
      routes.post(PATH, { config: { streamsBody: true } }, this.upload.bind(this));
      routes.get(`${PATH}/:id`, { exposeHeadRoute: false }, this.download.bind(this));
      routes.head(`${PATH}/:id`, this.download.bind(this));
      routes.delete(`${PATH}/:id`, this.delete.bind(this));
      done();
    });
  }

  private async upload(request: ByName, response: FastifyReply): Promise<void> {
    await this.bodyLimits.admitTransfer(request, response);
    const { sha256, ...file } = describeUpload(request.headers, request.query.name);
    const data = this.timeouts.bodyOf(request.raw);
    const output = await upload(this.askFor(request), { ...file, data }, sha256);
    sendReply(response, { ok: true, output, meta: { request_id: newId() } });
  }

  private async download(request: ById, response: FastifyReply): Promise<FastifyReply> {
    await this.bodyLimits.admitTransfer(request, response);
    const file = await download(this.askFor(request), request.params.id);
    this.timeouts.watchDownload(response.raw);
    const body = Readable.from(request.method === 'HEAD' ? [] : file.body, { objectMode: false });
    return response.headers(downloadHeaders(file)).send(body);
  }

  private async delete(request: ById, response: FastifyReply): Promise<void> {
    const output = await this.askFor(request)('attachments.delete', {
      attachment_id: request.params.id,
    });
    sendReply(response, { ok: true, output, meta: { request_id: newId() } });
  }

  private askFor(request: FastifyRequest): AskMesh {
    const { timeoutMs, ...sent } = headersOf(request);
    const headers = { ...sent, authorization: authorizationOf(request) };
    return patiently(async (address, fields) => {
      if (carriesChunk(address)) limitHeapGrowthForChunk();
      const reply = await this.forwarder.forward({
        address,
        headers,
        body: JSON.stringify(fields),
      });
      return unwrap(reply as Reply<OutputOf<typeof address>>);
    });
  }
}
