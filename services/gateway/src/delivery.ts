import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import type { Delivery } from '#tools/mcp';

/** Calls `listener` if the connection closes before the whole response has been sent. */
export function onHangUp({ raw }: FastifyReply, listener: () => void): void {
  if (raw.closed) listener();
  else {
    raw.once('close', () => {
      if (!raw.writableFinished) listener();
    });
  }
}

/**
 * Whether the client has gone. A gateway that was paused may read a request whose client hung up
 * long ago, and Node reads the end of that connection only in the next turn of the event loop.
 */
export async function hasHungUp({ raw, request }: FastifyReply): Promise<boolean> {
  await endOfTurn();
  await endOfTurn();
  const { socket } = request.raw;
  return raw.closed || socket.readableEnded || socket.destroyed;
}

let turn: Promise<void> | undefined;

/** Requests share the wait, so that they go on together and their calls travel in one batch. */
export function endOfTurn(): Promise<void> {
  return (turn ??= nextTurn().then(() => (turn = undefined)));
}

/** After this, a reset says more about an idle connection than about its last answer. */
const UNREAD_FOR_AT_MOST_MS = 30_000;

/** Only a connection's last answer can be unread, so each has one listener. */
const resetListeners = new WeakMap<Socket, () => void>();

export function isProxied(headers: IncomingHttpHeaders): boolean {
  return Boolean(headers.forwarded ?? headers['x-forwarded-for'] ?? headers.via);
}

export function deliveryOf({ raw, request }: FastifyReply): Delivery {
  const { socket, headers } = request.raw;
  // How a proxy ends its connections says nothing of its client.
  const isDirect = !isProxied(headers);
  const { bytesRead } = socket;
  const answeredAt = Date.now();
  return {
    sent: finished(raw).catch(() => undefined),
    state() {
      // A client that closes with the answer unread resets the connection.
      if (!raw.writableFinished || (isDirect && socket.errored)) return 'failed';
      return isDirect && raw.shouldKeepAlive && socket.readableEnded ? 'closed' : 'open';
    },
    onUnread(listener) {
      const isLast = (): boolean => socket.bytesRead === bytesRead;
      if (!isDirect || !isLast()) return;
      if (!resetListeners.has(socket)) socket.once('error', () => resetListeners.get(socket)?.());
      resetListeners.set(socket, () => {
        if (isLast() && Date.now() < answeredAt + UNREAD_FOR_AT_MOST_MS) listener();
      });
    },
  };
}
