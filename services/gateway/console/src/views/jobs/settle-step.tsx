import { type ReactNode, useState } from 'react';
import type { Json } from '#json';
import { type Settlement, SETTLEMENTS } from '#protocol';
import { useAction } from '../../api/actions.js';
import { readJson, readPortably } from '../../api/exact-json.js';
import { Button, Dialog, Field } from '../../ui/index.js';
import { useText } from './text.js';

interface StepOfJob {
  id: string;
  step: string;
}

export function SettleStep(step: StepOfJob): ReactNode {
  const text = useText();
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button kind="primary" onClick={() => setAsking(true)}>
        {text.settle}
      </Button>
      {isAsking && <SettleDialog {...step} onClose={() => setAsking(false)} />}
    </>
  );
}

/** No answer is chosen at first, as each is harmful if it is wrong. */
function SettleDialog({ id, step, onClose }: StepOfJob & { onClose: () => void }): ReactNode {
  const text = useText();
  const settle = useAction('jobs.settle');
  const [outcome, setOutcome] = useState<Settlement>();
  const [json, setJson] = useState('');
  const hasOutput = outcome === 'done' && json.trim() !== '';
  const isFaulty = hasOutput && readJson(json) === undefined;
  const run = () => {
    if (!outcome || isFaulty) return;
    const output = hasOutput ? (readPortably(json) as Json) : undefined;
    settle.run({ id, step, outcome, output }, onClose);
  };
  return (
    <Dialog
      title={text.settleTitle(step)}
      onClose={onClose}
      action={settle}
      confirm={{ label: text.settle, run }}
    >
      <p>{text.settleHint}</p>
      <Field label={text.finding}>
        <select
          required
          value={outcome ?? ''}
          onChange={({ target }) => setOutcome(SETTLEMENTS.find((each) => each === target.value))}
        >
          <option value="">{text.choose}</option>
          {SETTLEMENTS.map((each) => (
            <option key={each} value={each}>
              {text.findings[each]}
            </option>
          ))}
        </select>
      </Field>
      {outcome === 'done' && (
        <Field
          label={text.stepOutput}
          hint={text.stepOutputHint}
          problem={isFaulty ? text.notJson : undefined}
        >
          <textarea
            rows={4}
            spellCheck={false}
            value={json}
            onChange={({ target }) => setJson(target.value)}
          />
        </Field>
      )}
    </Dialog>
  );
}
