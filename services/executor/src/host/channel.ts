import { readSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { readLines } from '../ipc/lines.js';
import {
  BEFORE_OUTPUT,
  FROM_HOST_FD,
  type FromHost,
  TO_HOST_FD,
  type ToHost,
  REVOCATIONS_FD,
} from '../ipc/messages.js';

const mark = Buffer.alloc(1);
let unsent = '';

/** Blocks until it is written, so that it arrives even if the handler then loops or exits. */
export function send(message: FromHost): void {
  unsent += lineOf(message);
  flush();
}

/** Shares one write with the other messages of this turn. */
export function sendSoon(message: FromHost): void {
  if (unsent === '') process.nextTick(flush);
  unsent += lineOf(message);
}

function lineOf(message: FromHost): string {
  if (message.type !== 'ended' || message.outcome.status !== 'ok') {
    return `${JSON.stringify(message)}\n`;
  }
  const { output_json, ...outcome } = message.outcome;
  return `${JSON.stringify({ ...message, outcome })}${BEFORE_OUTPUT}${output_json}\n`;
}

function flush(): void {
  const text = unsent;
  unsent = '';
  if (text !== '') writeFileSync(FROM_HOST_FD, text);
}

/** Ask only after `started` has been sent: revocations.ts says why. */
export function isRevoked(id: number): boolean {
  return readSync(REVOCATIONS_FD, mark, 0, 1, id) === 1 && mark[0] === 1;
}

export function listen(receive: (message: ToHost) => void): void {
  const input = new Socket({ fd: TO_HOST_FD, writable: false });
  readLines(input, Infinity, (line) => receive(JSON.parse(line) as ToHost));
  input.once('close', () => process.exit());
}
