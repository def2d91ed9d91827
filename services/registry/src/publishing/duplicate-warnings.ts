import { type Catalog, deprecationOf } from '#catalog';
import type { Contract, Problem } from '#contract';
import { nearDuplicatesOf } from '#search';
import type { Publisher } from './publisher.js';

const MAX_NAMED = 3;

/** A deprecated skill is meant to resemble its replacement, so it is left out on either side. */
export function duplicateWarnings(
  catalog: Catalog,
  publisher: Publisher,
  contract: Contract,
): Problem[] {
  const isCurrent = (skill: Contract): boolean =>
    !deprecationOf(catalog.release(skill.name), skill);
  const others = [...catalog.releases()].flatMap(
    (release) => catalog.defaultVersion(release)?.contract ?? [],
  );
  const names = nearDuplicatesOf(contract, others)
    .filter((other) => publisher.maySee(other) && isCurrent(other))
    .map(({ name }) => name);
  if (names.length === 0 || !isCurrent(contract)) return [];

  const message =
    `${contract.name} is described almost as ${names.slice(0, MAX_NAMED).join(' and ')} is, so ` +
    'agents may confuse them. Use the skill that exists, or say in the description how this one differs.';
  return [{ severity: 'warning', file: 'SKILL.md', line: 1, message }];
}
