import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AdminRecord } from '#protocol';
import { NONE } from '../../i18n/format.js';
import { Badge, Facts, Time } from '../../ui/index.js';
import { skillPath } from '../paths.js';
import { useText as useSkillText } from '../skill/text.js';
import { useText } from './text.js';

export function ChangeRow({ record }: { record: AdminRecord }): ReactNode {
  const text = useText();
  const { at, caller, skill, version, details } = record;
  const action = details.state === 'withdrawn' ? 'reviews.withdraw' : record.action;
  const actions: Partial<Record<string, string>> = text.actions;
  return (
    <tr>
      <td className="muted">
        <Time at={at} />
      </td>
      <td className="nowrap">
        {caller?.id.startsWith('mesh:') ? <Badge icon={Bot}>{caller.name}</Badge> : caller?.name}
      </td>
      <td className="nowrap" title={record.action}>
        {actions[action] ?? action}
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

function Details({ details }: Pick<AdminRecord, 'details'>): ReactNode {
  const text = useText();
  const states: Partial<Record<string, string>> = useSkillText().states;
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
    <details>
      <summary className="truncate">{gist || text.details}</summary>
      <Facts facts={facts} />
    </details>
  );
}

function wordsFor(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map(wordsFor).join(', ');
  return typeof value === 'string' ? value : JSON.stringify(value);
}
