import type {
  Contract,
  HttpImplementation,
  Implementation,
  McpImplementation,
} from './contract.js';

export type SkillKind = Implementation['kind'];

/** What the mesh needs to know about a kind of skill. Ask for a trait rather than for the kind. */
export interface KindTraits {
  /** A call runs something. Otherwise it only returns the skill's instructions and file names. */
  executable: boolean;
  /** An executor of its domain runs it. Otherwise the router answers the call. */
  needsExecutor: boolean;
  /** It has handler code, which is deployed to executors. Only they can run it. */
  hasCode: boolean;
  /** It forwards to another server. Its definition travels with the call, so any executor will do. */
  hasUpstream: boolean;
  /** It calls other skills, each with its own permissions, deadline, retries and fallbacks. */
  composite: boolean;
  /** It may have `mode: job`. */
  canBeJob: boolean;
  /** The registry keeps its contract files, so that the console can edit and test it. */
  editable: boolean;
  /** It connects only through its executor, where a test can stub the network. */
  stubbable: boolean;
  /** It takes a long integer as a JSON number, rather than as the string that its contract states. */
  takesBigintsAsNumbers: boolean;
  /** Its output reaches the router already parsed, so a long number may have been rounded. */
  mayRoundNumbers: boolean;
  /** The message of its error is added to the declared message, rather than replacing it. */
  appendsErrorMessage: boolean;
}

const NONE: KindTraits = {
  executable: false,
  needsExecutor: false,
  hasCode: false,
  hasUpstream: false,
  composite: false,
  canBeJob: false,
  editable: false,
  stubbable: false,
  takesBigintsAsNumbers: false,
  mayRoundNumbers: false,
  appendsErrorMessage: false,
};
const ON_EXECUTOR = { ...NONE, executable: true, needsExecutor: true };

export const KINDS: Readonly<Record<SkillKind, Readonly<KindTraits>>> = {
  javascript: { ...ON_EXECUTOR, hasCode: true, canBeJob: true, stubbable: true },
  python: { ...ON_EXECUTOR, hasCode: true, canBeJob: true, stubbable: true },
  http: {
    ...ON_EXECUTOR,
    hasUpstream: true,
    editable: true,
    stubbable: true,
    takesBigintsAsNumbers: true,
    appendsErrorMessage: true,
  },
  mcp: { ...ON_EXECUTOR, hasUpstream: true, canBeJob: true, mayRoundNumbers: true },
  steps: { ...NONE, executable: true, composite: true, canBeJob: true, stubbable: true },
  instructions: { ...NONE, stubbable: true },
};

export function traitsOf({ implementation }: Pick<Contract, 'implementation'>): KindTraits {
  return KINDS[implementation.kind];
}

/** The definition that travels to the executor with a call, for a kind that has an upstream. */
export function upstreamOf(implementation: Implementation): {
  http?: HttpImplementation;
  mcp?: McpImplementation;
} {
  return {
    http: implementation.kind === 'http' ? implementation : undefined,
    mcp: implementation.kind === 'mcp' ? implementation : undefined,
  };
}
