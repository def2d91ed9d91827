import type { ReactNode } from 'react';
import { FilterSelect } from '../ui/index.js';
import { useFleet } from './queries.js';
import { useText } from './text.js';

/** A publisher reads the audit trail one skill at a time, and so has to choose. */
export function OwnSkills(): ReactNode {
  const text = useText();
  const names = useFleet('1h').data?.map(({ name }) => [name, name] as const) ?? [];
  const options = { '': text.chooseSkill, ...Object.fromEntries(names) };
  return <FilterSelect name="skill" label={text.skill} options={options} />;
}
