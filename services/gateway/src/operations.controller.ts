import { randomUUID } from 'node:crypto';
import { All, Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Address, SkillbusError } from '#protocol';
import { isControlOperation } from '#protocol/operations';
import { endOfTurn, onHangUp } from './delivery.js';
import { Forwarder } from './forwarder.js';
import { headersOf } from './headers-of.js';
import { sendReply } from './send-reply.js';
import { authorizationOf } from './sign-in/session.js';

type OperationRequest = FastifyRequest<{ Params: { '*': string }; Body: Buffer | undefined }>;

@Controller()
export class OperationsController {
  constructor(private readonly forwarder: Forwarder) {}

  @All('v1/*')
  async operate(@Req() request: OperationRequest, @Res() response: FastifyReply): Promise<void> {
    const address = addressOf(request);
    const body = request.body ?? '';
    const headers = headersOf(request);
    headers.authorization = authorizationOf(request);
    // A client that names its call cancels it itself, and may send it again on a new connection.
    if (!isControlOperation(address) && headers.callId === undefined) {
      const call_id = (headers.callId = randomUUID());
      onHangUp(
        response,
        () => void this.forwarder.ask('calls.cancel', { call_id }, headers.authorization),
      );
    }
    await endOfTurn();
    sendReply(response, await this.forwarder.forward({ address, headers, body }));
  }
}

export function operationNameIn({ '*': path = '' }: { '*'?: string }): string {
  return path.replace(/\/$/, '').replaceAll('/', '.');
}

function addressOf({ method, params }: OperationRequest): Address {
  const name = operationNameIn(params);
  if (!isControlOperation(name) && !name.startsWith('invoke.')) {
    throw SkillbusError.of(
      'NOT_FOUND',
      'There is no such operation. To call a skill, POST to /v1/invoke/<name>.',
    );
  }
  if (method !== 'POST') throw SkillbusError.of('BAD_REQUEST', `Use POST, not ${method}.`);
  return name as Address;
}
