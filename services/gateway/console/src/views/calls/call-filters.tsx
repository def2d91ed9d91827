import type { ReactNode } from 'react';
import { useOperation } from '../../api/operations.js';
import { OwnSkills } from '../../figures/own-skills.js';
import { useText as useFigureText } from '../../figures/text.js';
import { TimeRange } from '../../figures/time-range.js';
import { Button, Checkbox, FilterSelect, FilterText, useParameters } from '../../ui/index.js';
import { FILTERS, type Filters, needsSteps, TEXT_FILTERS } from '../call-filter.js';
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
  'SKILL_NOT_FOUND',
  'APPROVAL_REQUIRED',
  'OUTCOME_UNKNOWN',
];

export function CallFilters({ mustChooseSkill }: { mustChooseSkill: boolean }): ReactNode {
  const text = useText();
  const figures = useFigureText();
  const [filters, change] = useParameters<keyof Filters>();
  const skill = filters.skill?.trim() ?? '';
  const inspection = useOperation(
    'inspect',
    { name: skill },
    { enabled: skill !== '', everyMs: false },
  );
  const declared = Object.keys(inspection.data?.internals?.contract.errors ?? {});
  const codes = Object.fromEntries([...declared, ...COMMON_ERRORS].map((code) => [code, code]));

  const outcomes = { '': text.anyOutcome, ok: text.ok, error: text.errorsOnly, ...codes };
  return (
    <search className="call-filters">
      {TEXT_FILTERS.map((name) =>
        name === 'skill' && mustChooseSkill ? (
          <OwnSkills key={name} />
        ) : (
          <FilterText key={name} name={name} label={text.filters[name]} delayMs={TYPING_MS} />
        ),
      )}
      <FilterSelect name="outcome" label={text.outcome} options={outcomes} />
      <FilterSelect
        name="period"
        label={figures.period}
        options={{
          '': (filters.since ?? filters.until) ? text.chosenTimes : text.anyTime,
          ...figures.periods,
        }}
      />
      <TimeRange />
      <div className="row between">
        {!needsSteps(filters) && (
          <Checkbox
            label={text.withSteps}
            checked={filters.steps !== undefined}
            onChange={(isOn) => change({ steps: isOn ? '1' : '' })}
          />
        )}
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
