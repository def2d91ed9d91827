import { setTimeout as sleep } from 'node:timers/promises';
import {
  inputRequired,
  type InputRequiredResult,
  inputResponse,
} from '@modelcontextprotocol/server';
import type { ErrorBody } from '#protocol';
import type { Serving } from './serving.js';
import type { ToolRequest } from './tool-request.js';

const STATE_PREFIX = 'connect:';
/** Within the minute after which most clients give up. */
const LONGEST_WAIT_MS = 45_000;
const POLL_MS = 500;

/** The connection that the user was asked to connect, if this request brings their answer. */
export function askedToConnect({ requestState }: ToolRequest): string | undefined {
  return requestState?.startsWith(STATE_PREFIX)
    ? requestState.slice(STATE_PREFIX.length)
    : undefined;
}

/** Has the client show the link itself, if it can. A user is asked once, and then the model is told. */
export function askToConnect(
  { reason, connect_url: url, not_undone = [] }: ErrorBody,
  request: ToolRequest,
): InputRequiredResult | undefined {
  if (!url || reason?.kind !== 'not_connected' || not_undone.length > 0) return undefined;
  const { connection } = reason;
  if (!request.capabilities?.elicitation?.url || askedToConnect(request) === connection) {
    return undefined;
  }
  const connect = inputRequired.elicitUrl({ url, message: `Connect your ${connection} account.` });
  return inputRequired({ inputRequests: { connect }, requestState: STATE_PREFIX + connection });
}

/** A client answers as soon as the user opens the link, which is before they have signed in there. */
export async function waitUntilConnected(
  serving: Serving,
  connection: string,
  { inputResponses, signal }: ToolRequest,
): Promise<void> {
  const answer = inputResponse(inputResponses, 'connect');
  if (answer.kind !== 'elicit' || answer.action !== 'accept') return;
  const until = Date.now() + LONGEST_WAIT_MS;
  while (Date.now() < until && !signal.aborted) {
    const found = await serving.client.send('connections.accounts', { connection }, serving);
    if (!found.ok || found.output.accounts[0]?.state === 'connected') return;
    await sleep(POLL_MS);
  }
}
