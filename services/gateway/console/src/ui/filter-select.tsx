import type { ReactNode } from 'react';
import { useParameters } from './use-parameters.js';

interface FilterSelectProps {
  /** The parameter of the address that holds the choice. */
  name: string;
  label: string;
  options: Record<string, string>;
}

export function FilterSelect({ name, label, options }: FilterSelectProps): ReactNode {
  const [filters, change] = useParameters<string>();
  const chosen = filters[name] ?? '';
  // A link may name a value that is not on offer, such as a skill's own error code.
  const all = Object.hasOwn(options, chosen) ? options : { ...options, [chosen]: chosen };
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={({ target }) => change({ [name]: target.value })}
    >
      {Object.entries(all).map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}
