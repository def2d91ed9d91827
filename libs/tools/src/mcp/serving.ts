import type { InvokeOptions, Skillbus } from '#client';
import type { Toolbox } from '../toolbox.js';
import type { Answer } from './acknowledgements.js';

/** Whom a call is served for, and with what. */
export interface Serving extends Pick<
  InvokeOptions,
  'user' | 'userToken' | 'conversation' | 'traceparent'
> {
  client: Skillbus;
  toolbox: Toolbox;
  /** Names the client's session, if it has one, and so lets it cancel a request by its id. */
  session?: string;
  /** How long a call waits for a job before the model gets a handle. */
  jobWaitMs?: number;
  /** Ends those waits early, as the server is shutting down. */
  stopping?: AbortSignal;
  /** Called as a write's answer is about to be sent, to acknowledge it once it has arrived. */
  onAnswer: (answer: Answer) => void;
}
