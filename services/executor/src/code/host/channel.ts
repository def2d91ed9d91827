import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { readLines } from '../lines.js';
import { FROM_HOST_FD, type FromHost, TO_HOST_FD, type ToHost } from '../messages.js';

/** Blocks until it is written, so that it arrives even if the handler then loops or exits. */
export function send(message: FromHost): void {
  writeFileSync(FROM_HOST_FD, `${JSON.stringify(message)}\n`);
}

export function listen(receive: (message: ToHost) => void): void {
  const input = new Socket({ fd: TO_HOST_FD, writable: false });
  readLines(input, Infinity, (line) => receive(JSON.parse(line) as ToHost));
  input.once('close', () => process.exit());
}
