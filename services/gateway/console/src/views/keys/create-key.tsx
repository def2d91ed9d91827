import { type ReactNode, useState } from 'react';
import type { Role } from '#protocol';
import { useAction } from '../../api/operations.js';
import { ROLES } from '../../api/protocol.js';
import { Code, Dialog, Field, Note } from '../../ui/index.js';
import { useText } from './text.js';

const DAY_MS = 86_400_000;
const LIVES_IN_DAYS = [7, 30, 90, 365, 0];

export function CreateKey({ onClose }: { onClose: () => void }): ReactNode {
  const text = useText();
  const creating = useAction('keys.create');
  const [roles, setRoles] = useState<Role[]>(['agent']);
  const [typed, setTyped] = useState({ name: '', permissions: '', domains: '', days: '90' });
  const [unattended, setUnattended] = useState(false);

  if (creating.data) {
    return (
      <Dialog key="made" title={text.made(creating.data.caller.name)} onClose={onClose}>
        <Note tone="warn">{text.once}</Note>
        <Code label={text.key}>{creating.data.key}</Code>
      </Dialog>
    );
  }

  const bind = (field: keyof typeof typed) => ({
    value: typed[field],
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped({ ...typed, [field]: target.value }),
  });
  const toggle = (role: Role) =>
    setRoles(ROLES.filter((each) => roles.includes(each) !== (each === role)));
  const calls = roles.includes('agent') || roles.includes('publisher');
  const hasDomains = roles.includes('publisher') || roles.includes('approver');
  const run = () =>
    creating.mutate({
      name: typed.name.trim(),
      roles,
      permissions: calls ? listIn(typed.permissions) : [],
      domains: hasDomains ? listIn(typed.domains) : [],
      unattended: calls && unattended,
      expires_in_ms: Number(typed.days) * DAY_MS || undefined,
    });

  return (
    <Dialog
      title={text.create}
      onClose={onClose}
      action={creating}
      confirm={{ label: text.confirmCreate, run }}
    >
      <Field label={text.name}>
        <input required maxLength={64} {...bind('name')} />
      </Field>
      <fieldset className="stack tight" aria-label={text.roles}>
        {ROLES.map((role) => (
          <label key={role} className="row">
            <input type="checkbox" checked={roles.includes(role)} onChange={() => toggle(role)} />
            {role} <span className="muted">{text.roleHints[role]}</span>
          </label>
        ))}
      </fieldset>
      {calls && (
        <Field label={text.permissions} hint={text.permissionsHint}>
          <input autoCapitalize="none" {...bind('permissions')} />
        </Field>
      )}
      {hasDomains && (
        <Field label={text.domains} hint={text.domainsHint}>
          <input
            autoCapitalize="none"
            required={roles.includes('publisher')}
            {...bind('domains')}
          />
        </Field>
      )}
      <Field label={text.life}>
        <select {...bind('days')}>
          {LIVES_IN_DAYS.map((days) => (
            <option key={days} value={days}>
              {text.days(days)}
            </option>
          ))}
        </select>
      </Field>
      {calls && (
        <label className="row">
          <input
            type="checkbox"
            checked={unattended}
            onChange={({ target }) => setUnattended(target.checked)}
          />
          {text.unattendedChoice}
        </label>
      )}
    </Dialog>
  );
}

function listIn(typed: string): string[] {
  return typed.split(/[\s,，、]+/).filter(Boolean);
}
