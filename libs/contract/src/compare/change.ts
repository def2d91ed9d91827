export type Severity = 'breaking' | 'undecided' | 'compatible';

/** One difference between two versions of a contract. */
export interface Change {
  severity: Severity;
  area: 'input' | 'output' | 'errors' | 'access' | 'behaviour' | 'docs';
  /** Within a schema, the value's JSON pointer, with `*` for any item or field. Else the key. */
  path: string;
  message: string;
}

/** What could not be decided counts as breaking. */
export function isBreaking(changes: readonly Pick<Change, 'severity'>[]): boolean {
  return changes.some((change) => change.severity !== 'compatible');
}

const SEVERITIES: Severity[] = ['breaking', 'undecided', 'compatible'];

export function worstFirst<Item extends Pick<Change, 'severity'>>(items: readonly Item[]): Item[] {
  return SEVERITIES.flatMap((severity) => items.filter((item) => item.severity === severity));
}
