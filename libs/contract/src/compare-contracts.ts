import { canonicalJson } from '#json';
import { type Change, worstFirst } from './compare/change.js';
import { both, type Versions } from './compare/difference.js';
import { compareSteps } from './compare/steps.js';
import type { Contract } from './contract.js';
import type { ChangeRule } from './fields/field.js';
import { FIELD_NAMES, FIELDS } from './fields/index.js';
import { shorten } from './messages.js';

const MAX_SHOWN_LENGTH = 120;
/** Changes are listed by area, after those of fields that have their own comparison. */
const AREAS = ['behaviour', 'access', 'docs'];
/** What callers notice most comes first in its area. */
const LISTED_FIRST = [
  ...(['name', 'effect', 'idempotent', 'implementation', 'domain'] as const),
  ...(['description', 'instructions', 'examples', 'not_for', 'probe', 'extra'] as const),
];
const REPORT_ORDER = [...new Set([...LISTED_FIRST, ...FIELD_NAMES])].sort(
  (a, b) => rankOf(a) - rankOf(b),
);

/** Everything that differs between two versions of a skill, the worst first. */
export function compareContracts(before: Contract, after: Contract): Change[] {
  const contracts = { before, after };
  const changes = REPORT_ORDER.flatMap((name) => {
    const { change } = FIELDS[name];
    return typeof change === 'function' ? change(contracts) : judge(name, change, contracts);
  });
  return worstFirst([...changes, ...compareSteps(contracts)]);
}

function rankOf(name: keyof Contract): number {
  const { change } = FIELDS[name];
  return typeof change === 'function' ? -1 : AREAS.indexOf(change.area);
}

function judge(name: keyof Contract, rule: ChangeRule, contracts: Versions<Contract>): Change[] {
  const values = both(contracts, ({ [name]: value }) =>
    value === undefined ? 'not set' : canonicalJson(value),
  );
  const changed = values.before !== values.after;
  const harm = (changed || rule.dependsOnOthers) && rule.breaks?.(contracts);
  const [safeguard, isWeaker] = rule.weakens ?? [];
  const weakens = isWeaker?.(contracts) ? safeguard : undefined;
  if (!changed && !harm && !weakens) return [];

  const shown = both(values, (text) => shorten(text, MAX_SHOWN_LENGTH));
  const what =
    rule.quiet || !changed
      ? `${name} changed`
      : `${name} was ${shown.before} and is now ${shown.after}`;
  const change = { area: rule.area, path: name, weakens };
  if (harm) return [{ severity: 'breaking', ...change, message: `${what}: ${harm}` }];
  const message = weakens === 'approval' ? `${what}: calls may need less approval` : what;
  return [{ severity: 'compatible', ...change, message }];
}
