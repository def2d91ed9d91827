import { type ReactNode, useState } from 'react';
import { type KeyInfo, type Role, ROLES, stateOfKey } from '#protocol';
import { useAction } from '../../api/actions.js';
import { useMeshText } from '../../i18n/mesh-text.js';
import { Checkbox, Dialog, Field } from '../../ui/index.js';
import { DomainsField } from './domains-field.js';
import { listIn } from './list-in.js';
import { NewKey } from './new-key.js';
import { RevokeKey } from './revoke-key.js';
import { useText } from './text.js';

const DAY_MS = 86_400_000;
const LIVES_IN_DAYS = [7, 30, 90, 365, 0];

interface CreateKeyProps {
  existing: KeyInfo[];
  onClose: () => void;
}

export function CreateKey({ existing, onClose }: CreateKeyProps): ReactNode {
  const text = useText();
  const meshText = useMeshText();
  const creating = useAction('keys.create');
  const [roles, setRoles] = useState<Role[]>(['agent']);
  const [typed, setTyped] = useState({ name: '', permissions: '', domains: '', days: '90' });
  const [unattended, setUnattended] = useState(false);
  const [verifiedOnly, setVerifiedOnly] = useState(false);
  const [earlier] = useState(existing);

  // The mesh may have made the key although its reply, with the only copy of the secret, was lost.
  const made =
    creating.error &&
    existing.find(
      ({ id, caller }) =>
        caller.name === creating.input?.name && !earlier.some((key) => key.id === id),
    );
  if (made) return <RevokeKey info={made} why={text.unseen} {...{ existing, onClose }} />;

  const bind = (field: keyof typeof typed) => ({
    value: typed[field],
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped({ ...typed, [field]: target.value }),
  });
  const toggle = (role: Role) =>
    setRoles(ROLES.filter((each) => roles.includes(each) !== (each === role)));
  const calls = roles.includes('agent') || roles.includes('publisher');
  const hasDomains = roles.some((role) => role !== 'admin');
  const name = typed.name.trim();
  const isInUse = earlier.some((key) => key.caller.name === name && stateOfKey(key) === 'active');
  const run = () =>
    creating.run({
      name,
      roles,
      permissions: calls ? listIn(typed.permissions) : [],
      domains: hasDomains ? listIn(typed.domains) : [],
      unattended: calls && unattended,
      requires_user_token: calls && verifiedOnly,
      expires_in_ms: Number(typed.days) * DAY_MS || undefined,
    });

  return (
    <NewKey action={creating} onClose={onClose}>
      <Dialog
        title={text.create}
        onClose={onClose}
        action={creating}
        confirm={{ label: text.confirmCreate, run }}
      >
        <Field label={text.name} hint={isInUse ? text.nameInUse : undefined}>
          <input required maxLength={64} {...bind('name')} />
        </Field>
        <fieldset className="stack tight roles">
          <legend>{text.roles}</legend>
          {ROLES.map((role) => (
            <label key={role} className="row">
              <input
                type="checkbox"
                required={roles.length === 0}
                checked={roles.includes(role)}
                onChange={() => toggle(role)}
              />
              <span>{meshText.role(role)}</span>{' '}
              <span className="muted">{text.roleHints[role]}</span>
            </label>
          ))}
        </fieldset>
        {calls && (
          <Field label={text.permissions} hint={text.permissionsHint}>
            <input autoCapitalize="none" {...bind('permissions')} />
          </Field>
        )}
        {hasDomains && (
          <DomainsField
            value={typed.domains}
            required={roles.includes('publisher')}
            onChange={(domains) => setTyped({ ...typed, domains })}
          />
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
          <Checkbox label={text.unattendedChoice} checked={unattended} onChange={setUnattended} />
        )}
        {calls && (
          <Checkbox
            label={text.verifiedOnlyChoice}
            checked={verifiedOnly}
            onChange={setVerifiedOnly}
          />
        )}
      </Dialog>
    </NewKey>
  );
}
