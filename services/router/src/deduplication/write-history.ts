/** Enough for the identical calls of one model turn, and it bounds what is stored. */
const MAX_WRITES = 16;
const MAX_CALLS = 16;

/** One write that a model asked for, once or several times. */
export interface PastWrite {
  /** The request that first asked for it. */
  id: string;
  /** The idempotency key that it runs under. */
  key: string;
  input_hash: string;
  tool_calls: string[];
  /** The `Call-Id` of each call that asked for it, or null for one that had none. */
  call_ids: (string | null)[];
  approval?: string;
  /** Set once a clear answer has reached the model, with the `Call-Id` of the call that got it. */
  acknowledged?: { call_id?: string };
  expires_at: number;
}

/** The recent writes with one caller, user, conversation, skill and input, oldest first. */
export type History = PastWrite[];

export interface ToolCall {
  id: string;
  callId?: string;
  /** The approval that it presents, in any state. */
  approval?: { id: string; isGranted: boolean };
  needsApproval: boolean;
  /** Whether its host will put a confirmation to the user at once. */
  canAsk: boolean;
  /**
   * Set while a cancellation may still show that this is no wish for another run. The call may be a
   * late copy that was given up, or the retry of a call whose answer only seemed to arrive.
   */
  awaitsCancellations: boolean;
}

/**
 * - `unstarted`: nothing has run under its key.
 * - `awaited`: it is running, and somebody waits for it.
 * - `delivering`: it was answered a moment ago, and the acknowledgement may be on its way.
 * - `undelivered`: it is running or answered, and nobody is known to be listening.
 * - `unclear`: it ended in a way that does not say what was done.
 */
export type WriteState = 'unstarted' | 'awaited' | 'delivering' | 'undelivered' | 'unclear';

interface Match {
  write: PastWrite;
  /** False if the call only looks like the one that asked for that write. */
  isSameCall: boolean;
}

/**
 * - `start` a new write, or `join` the earlier one.
 * - `wait` a moment, and decide again.
 * - `ask` for the approval that the skill needs, or `ask_again` whether it should run a second time.
 */
export type Decision = 'start' | 'join' | 'wait' | 'ask' | 'ask_again';

/** The earlier write that this call may be repeating. */
export function matchIn(history: History, { id, approval }: ToolCall): Match | undefined {
  const approved = approval && history.find((write) => write.approval === approval.id);
  if (approved) return { write: approved, isSameCall: true };
  // A person has agreed to this call apart from all those before it.
  if (approval?.isGranted) return undefined;

  const asked = history.findLast((write) => write.tool_calls.includes(id));
  if (asked) return { write: asked, isSameCall: true };
  const latest = history.at(-1);
  return latest && !latest.acknowledged ? { write: latest, isSameCall: false } : undefined;
}

export function decide(call: ToolCall, earlier?: Match & { state: WriteState }): Decision {
  const lacksApproval = call.needsApproval && !call.approval?.isGranted;
  if (!earlier) {
    if (lacksApproval) return 'ask';
    return call.awaitsCancellations && !call.approval?.isGranted ? 'wait' : 'start';
  }
  if (earlier.isSameCall) return 'join';

  switch (earlier.state) {
    case 'unstarted':
      return lacksApproval ? 'ask' : 'join';
    case 'awaited':
      return call.canAsk ? 'ask_again' : 'join';
    case 'delivering':
      return 'wait';
    case 'undelivered':
    case 'unclear':
      return 'join';
  }
}

/** The history with this write added, or brought up to date, as asked for by this call. */
export function withCall(history: History, write: PastWrite, call: ToolCall): History {
  const asked = {
    ...write,
    tool_calls: withLatest(write.tool_calls, call.id),
    call_ids: withLatest(write.call_ids, call.callId ?? null),
  };
  if (!history.some(({ id }) => id === write.id)) return [...history, asked].slice(-MAX_WRITES);
  return history.map((each) => (each.id === write.id ? asked : each));
}

function withLatest<Id>(ids: Id[], latest: Id): Id[] {
  return [...ids.filter((id) => id !== latest), latest].slice(-MAX_CALLS);
}

/** Whether all of its calls were cancelled. A cancelled call may arrive after its own retry. */
export function isAbandoned(write: PastWrite, isCancelled: (callId: string) => boolean): boolean {
  return write.call_ids.every((id) => id !== null && isCancelled(id));
}

export function withAcknowledgement(history: History, writeId: string, call_id?: string): History {
  const acknowledged = { call_id };
  return history.map((each) => (each.id === writeId ? { ...each, acknowledged } : each));
}

/** An MCP server acknowledges when nobody objects in time. A later cancellation proves it wrong. */
export function withoutCancelledAnswers(
  history: History,
  isCancelled: (callId?: string) => boolean,
): History {
  return history.map((each) =>
    isCancelled(each.acknowledged?.call_id) ? { ...each, acknowledged: undefined } : each,
  );
}

export function unexpired(history: History, now: number): History {
  return history.filter(({ expires_at }) => now < expires_at);
}
