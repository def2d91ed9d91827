export type Severity = 'breaking' | 'undecided' | 'compatible';

/** What protects users or upstreams, and can be lost without breaking any caller. */
export type Safeguard =
  | 'risk'
  | 'approval'
  | 'write'
  | 'single_run'
  | 'undo'
  | 'permissions'
  | 'internal'
  | 'end_user'
  | 'domain'
  | 'input_limit'
  | 'load_limit'
  | 'masking'
  | 'private_cache'
  | 'sandbox'
  | 'destination'
  | 'rollout';

/** One difference between two versions of a contract. */
export interface Change {
  severity: Severity;
  area: 'input' | 'output' | 'errors' | 'access' | 'behaviour' | 'docs';
  /** Within a schema, the value's JSON pointer, with `*` for any item or field. Else the key. */
  path: string;
  message: string;
  /** The safeguard that this change removes or loosens. */
  weakens?: Safeguard;
}

/** What could not be decided counts as breaking. */
export function isBreaking(changes: readonly Pick<Change, 'severity'>[]): boolean {
  return changes.some((change) => change.severity !== 'compatible');
}

const SEVERITIES: Severity[] = ['breaking', 'undecided', 'compatible'];

export function worstFirst<Item extends Pick<Change, 'severity'>>(items: readonly Item[]): Item[] {
  return SEVERITIES.flatMap((severity) => items.filter((item) => item.severity === severity));
}
