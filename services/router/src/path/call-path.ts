import type { Actor } from '#mesh-state';
import {
  type Call,
  type CallRequest,
  type JobCall,
  newCall,
  type ResolvedCall,
} from '../call/call.js';
import { emptyAnswer, type Outcome } from '../call/outcome.js';
import type { Handler, Stage } from '../call/stage.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { encodeReply } from './encode-reply.js';
import { JOB_STAGES, STAGES, UNDO_CHECKS, UNDO_STAGES } from './stages.js';

/** Starts calls on their way through the stages. */
export class CallPath {
  readonly runNested: Call['runNested'];
  readonly runJob: Handler<JobCall>;
  private readonly runRequest: Handler<Call>;
  private readonly runReplay: Handler<ResolvedCall>;

  constructor(dispatcher: Dispatcher, stages: Stage<unknown>[]) {
    const dispatch = dispatcher.dispatch.bind(dispatcher);
    this.runRequest = STAGES.chain('request', stages, dispatch);
    const nested = STAGES.chain('nested', stages, dispatch);
    const undo = {
      check: UNDO_CHECKS.chain('nested', stages, () => Promise.resolve(emptyAnswer())),
      run: UNDO_STAGES.chain('nested', stages, dispatch),
    };
    this.runNested = (call) => (call.undo ? undo[call.undo](call) : nested(call));
    this.runJob = JOB_STAGES.chain('job', stages, dispatch);
    this.runReplay = STAGES.chain('replay', stages, dispatch);
  }

  /** Gives the reply's JSON. */
  async invoke(request: CallRequest): Promise<string> {
    const call = newCall(request, this.runNested);
    return encodeReply(call, await this.runRequest(call));
  }

  async replay(
    { requestId, key }: Actor,
    replay: Pick<ResolvedCall, 'skill' | 'sent' | 'user' | 'replayOf'>,
  ): Promise<{ call: ResolvedCall; outcome: Outcome }> {
    const body = Buffer.from(replay.sent.json);
    const request = { requestId, name: replay.skill.contract.name, headers: {}, body };
    const unlimited = { deadline: Infinity, callerSetDeadline: false };
    const call = { ...newCall(request, this.runNested), ...replay, ...unlimited, key };
    return { call, outcome: await this.runReplay(call) };
  }
}
