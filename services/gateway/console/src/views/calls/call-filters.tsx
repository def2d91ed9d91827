import type { ReactNode } from 'react';
import { useFleet } from '../../figures/queries.js';
import { useText as useFigureText } from '../../figures/text.js';
import { Button, FilterInput, useParameters } from '../../ui/index.js';
import { FILTERS, type Filters, TEXT_FILTERS } from './filter.js';
import { useText } from './text.js';

const TYPING_MS = 350;
const COMMON_ERRORS = [
  'INVALID_INPUT',
  'INVALID_OUTPUT',
  'SKILL_FAILED',
  'TIMEOUT',
  'UNAVAILABLE',
  'CIRCUIT_OPEN',
  'RATE_LIMITED',
  'FORBIDDEN',
  'OUTCOME_UNKNOWN',
];

export function CallFilters({ mustChooseSkill }: { mustChooseSkill: boolean }): ReactNode {
  const text = useText();
  const figures = useFigureText();
  const [filters, change] = useParameters<keyof Filters>();
  const codes = Object.fromEntries(COMMON_ERRORS.map((code) => [code, code]));
  const outcomes = { '': text.anyOutcome, ok: text.ok, error: text.errorsOnly, ...codes };
  return (
    <search className="call-filters">
      {TEXT_FILTERS.map((name) =>
        name === 'skill' && mustChooseSkill ? (
          <OwnSkills key={name} />
        ) : (
          <FilterInput
            key={name}
            label={text.filters[name]}
            value={filters[name]}
            delayMs={TYPING_MS}
            onChange={(value) => change({ [name]: value })}
          />
        ),
      )}
      <Choice name="outcome" label={text.outcome} options={outcomes} />
      <Choice
        name="period"
        label={figures.period}
        options={{ '': text.anyTime, ...figures.periods }}
      />
      <div className="row between">
        <label className="row">
          <input
            type="checkbox"
            checked={filters.steps !== undefined}
            onChange={({ target }) => change({ steps: target.checked ? '1' : '' })}
          />
          {text.withSteps}
        </label>
        {FILTERS.some((name) => filters[name]) && (
          <Button
            kind="quiet"
            onClick={() => change(Object.fromEntries(FILTERS.map((name) => [name, ''])))}
          >
            {text.clear}
          </Button>
        )}
      </div>
    </search>
  );
}

function OwnSkills(): ReactNode {
  const text = useText();
  const names = useFleet('1h').data?.map(({ name }) => [name, name] as const) ?? [];
  return (
    <Choice
      name="skill"
      label={text.filters.skill}
      options={{ '': text.chooseSkill, ...Object.fromEntries(names) }}
    />
  );
}

interface ChoiceProps {
  name: keyof Filters;
  label: string;
  options: Record<string, string>;
}

function Choice({ name, label, options }: ChoiceProps): ReactNode {
  const [filters, change] = useParameters<keyof Filters>();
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
