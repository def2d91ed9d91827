import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { canonicalText } from '../../api/exact-json.js';
import { unknownOutcomeFor } from '../../api/idempotency.js';
import { FileOwner } from '../../forms/file-control.js';
import { blankInput, InputEditor } from '../../forms/input-editor.js';
import {
  ActionResult,
  Button,
  Card,
  Empty,
  Field,
  Loading,
  Note,
  submitTo,
  useParameters,
} from '../../ui/index.js';
import { useSkill } from '../skill/use-skill.js';
import { Downloads } from './downloads.js';
import { Result } from './result.js';
import { SnippetCard } from './snippet-card.js';
import type { Call } from './snippets.js';
import { useText } from './text.js';
import { isSensitive, useFormValues } from './use-form-values.js';
import { useTrial } from './use-trial.js';

function isSameCall(one: Call, other: Call): boolean {
  const isSameInput = canonicalText(one.input) === canonicalText(other.input);
  return isSameInput && one.user === other.user && one.version === other.version;
}

export function TryIt(): ReactNode {
  const text = useText();
  const inspection = useSkill();
  const { skill, input: shape, internals } = inspection;
  const [{ version }, changeParameters] = useParameters<'version'>();
  const trial = useTrial(skill.name);
  const last = trial.input?.call;
  const [{ input = blankInput(shape), user = '' }, change] = useFormValues(inspection, last);

  const isWrite = skill.effect === 'write';
  const call: Call = {
    origin: location.origin,
    skill: skill.name,
    input,
    user: user.trim() || undefined,
    version,
    isWrite,
    approvers: [...new Set(skill.approvals?.map(({ by }) => by))],
  };
  const reply = trial.data;
  const error = reply?.ok === false ? reply.error : undefined;
  const isRefused = last && last.version === version && error?.code === 'INVALID_INPUT';
  const mayHaveRun = error?.code === 'OUTCOME_UNKNOWN';
  // The latest reply is gone after a reload or another run, but an unknown outcome still matters.
  const earlier = trial.isPending || mayHaveRun ? undefined : unknownOutcomeFor(call);
  // A result, and above all a request to confirm, is shown only beside the call that it is about.
  const isOutdated = last !== undefined && reply !== undefined && !isSameCall(call, last);
  const putBack = (before: Call) => {
    change({ input: before.input, user: before.user });
    changeParameters({ version: before.version ?? '' });
  };

  return (
    <div className="columns top">
      <form className="card stack" onSubmit={submitTo(() => trial.run({ call }))}>
        <FileOwner value={call.user}>
          <InputEditor
            heading="h2"
            shape={shape}
            examples={skill.examples}
            input={input}
            refusal={isRefused ? { input: last.input, violations: error.details ?? [] } : undefined}
            onChange={(changed) => change({ input: changed })}
          />
        </FileOwner>
        <Field label={text.user} hint={skill.requires_user ? text.userHint : text.optionalUserHint}>
          <input
            required={skill.requires_user}
            value={user}
            onChange={({ target }) => change({ user: target.value })}
          />
        </Field>
        {isWrite && <Note tone="warn">{text.writeWarning}</Note>}
        <div className="row">
          <Button type="submit" kind="primary" icon={Play} busy={trial.isPending}>
            {isWrite ? text.runWrite : text.run}
          </Button>
        </div>
      </form>
      <div className="stack">
        <Card title={text.result}>
          {earlier && (
            <Note tone="warn">
              {text.unknownEarlier} {earlier === 'same' ? text.sameKey : text.otherCall}{' '}
              {earlier === 'other' && isSensitive(inspection) && text.notStored}
            </Note>
          )}
          {!last && !earlier && <Empty icon={Play} title={text.notYet} />}
          {trial.isPending && <Loading />}
          <ActionResult action={trial}>
            {isOutdated && (
              <Note
                tone={mayHaveRun ? 'warn' : 'info'}
                action={<Button onClick={() => putBack(last)}>{text.putBack}</Button>}
              >
                {text.edited} {mayHaveRun && text.anotherWrite}
              </Note>
            )}
            {reply && !isOutdated && (
              <>
                <Result
                  call={last ?? call}
                  reply={reply}
                  mayOpen={internals !== undefined}
                  onRun={(confirms) => trial.run({ call, confirms })}
                />
                {reply.ok && <Downloads output={reply.output} user={call.user} />}
                {mayHaveRun && <Note tone="warn">{text.sameKey}</Note>}
              </>
            )}
          </ActionResult>
        </Card>
        <SnippetCard call={call} />
      </div>
    </div>
  );
}
