import { Bot } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { displayText } from '#json';
import type { AdminRecord } from '#protocol';
import { useOperation } from '../../api/operations.js';
import { NONE, useFormat } from '../../i18n/format.js';
import { Badge, Facts, JsonView, Loaded } from '../../ui/index.js';
import { isCall } from '../call-filter.js';
import { callPath, skillPath } from '../paths.js';
import { useText as useReviewText } from '../reviews/text.js';
import { useText as useSkillText } from '../skill/text.js';
import { useText } from './text.js';

export function ChangeRow({ record }: { record: AdminRecord }): ReactNode {
  const text = useText();
  const format = useFormat();
  const { at, caller, skill, version, details } = record;
  const action = details.state === 'withdrawn' ? 'reviews.withdraw' : record.action;
  const actions: Partial<Record<string, string>> = text.actions;
  const words = actions[action] ?? action;
  const page = pageOf(record);
  return (
    <tr>
      <td className="muted nowrap">
        <time dateTime={at}>{format.moment(at)}</time>
      </td>
      <td className="nowrap">
        {caller?.id.startsWith('mesh:') ? <Badge icon={Bot}>{caller.name}</Badge> : caller?.name}
      </td>
      <td className="nowrap" title={record.action}>
        {page ? <Link to={page}>{words}</Link> : words}
      </td>
      <td className="nowrap">
        {skill ? (
          <Link to={skillPath(skill)}>{`${skill} ${version ?? ''}`}</Link>
        ) : (
          wordsFor(details.name) || NONE
        )}
      </td>
      <td className="change-details">
        <Details details={details} />
      </td>
    </tr>
  );
}

/** Where to see what the change was about. An approval is soon gone, but the call that asked stays. */
function pageOf({ action, skill, version, details }: AdminRecord): string | undefined {
  const [subject] = action.split('.');
  if (subject === 'reviews')
    return `/approvals/reviews/${encodeURIComponent(wordsFor(details.id))}`;
  if (subject === 'keys') return '/keys';
  if (skill === undefined) return undefined;
  if (typeof details.asked_in === 'string') return callPath(details.asked_in, skill);
  if (subject === 'rollout') return skillPath(skill, 'release');
  return subject === 'publish' ? skillPath(skill, 'contract', { version }) : undefined;
}

function Details({ details }: Pick<AdminRecord, 'details'>): ReactNode {
  const text = useText();
  const states: Partial<Record<string, string>> = {
    ...useSkillText().states,
    ...useReviewText().states,
  };
  const [isOpen, setOpen] = useState(false);
  const facts = Object.entries({
    ...details,
    state: states[wordsFor(details.state)] ?? details.state,
  })
    .map(([name, value]): [string, string] => [name, wordsFor(value)])
    .filter(([, words]) => words !== '');
  if (facts.length === 0) return null;
  const labels: Partial<Record<string, string>> = text.telling;
  const telling = facts.flatMap(([name, words]) => (labels[name] ? `${labels[name]}${words}` : []));
  const gist = wordsFor(details.reason) || telling.join(' · ');
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="truncate">{gist || text.details}</summary>
      {isOpen && typeof details.asked_in === 'string' && <AskedInput id={details.asked_in} />}
      <Facts facts={facts} />
    </details>
  );
}

/** From the call's own record, where its sensitive fields are masked. */
function AskedInput({ id }: { id: string }): ReactNode {
  const text = useText();
  const query = useOperation(
    'audit.query',
    { request_id: id, kinds: ['reply'] },
    { everyMs: false },
  );
  return (
    <Loaded query={query}>
      {({ records }) => {
        const input = records.find(isCall)?.input;
        return input !== undefined && <JsonView label={text.askedInput} value={input} />;
      }}
    </Loaded>
  );
}

function wordsFor(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map(wordsFor).join(', ');
  return displayText(value);
}
