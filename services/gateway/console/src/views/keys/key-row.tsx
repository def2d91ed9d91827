import type { ReactNode } from 'react';
import { type KeyInfo, stateOfKey } from '#protocol';
import { useMeshText } from '../../i18n/mesh-text.js';
import { Badge, Button, Time } from '../../ui/index.js';
import { useText } from './text.js';

/** A browser takes seconds to draw thousands of rows. */
export const ROWS_AT_ONCE = 100;

const TONES = { active: 'good', expired: 'neutral', revoked: 'bad' } as const;

interface KeyRowProps {
  info: KeyInfo;
  onRotate: () => void;
  onRevoke: () => void;
}

export function KeyRow({ info, onRotate, onRevoke }: KeyRowProps): ReactNode {
  const text = useText();
  const meshText = useMeshText();
  const { id, caller, roles, expires_at, replaced_by } = info;
  const state = stateOfKey(info);
  return (
    <tr>
      <td className="name">
        <strong>{caller.name}</strong>
        <div className={info.session ? 'muted' : 'muted mono nowrap'}>
          {info.session ? text.session : id}
        </div>
      </td>
      <td>
        {roles.map(meshText.role).join(', ')}
        {info.unattended && <div className="muted nowrap">{text.unattended}</div>}
        {info.requires_user_token && <div className="muted nowrap">{text.verifiedOnly}</div>}
      </td>
      <td>
        <Reach {...info} />
      </td>
      <td>
        {state === 'active' && replaced_by ? (
          <Badge tone="warn">{text.replaced}</Badge>
        ) : (
          <Badge tone={TONES[state]}>{text.states[state]}</Badge>
        )}
        {state === 'active' && expires_at && (
          <div className="muted nowrap">
            {text.ends} <Time at={expires_at} />
          </div>
        )}
      </td>
      <td>
        <Time at={info.created_at} />
      </td>
      <td className="number">
        {state === 'active' && (
          <div className="row tight end">
            {!info.session && !replaced_by && (
              <Button kind="quiet" label={text.rotateNamed(caller.name)} onClick={onRotate}>
                {text.rotate}
              </Button>
            )}
            <Button label={text.revokeNamed(caller.name)} onClick={onRevoke}>
              {text.revoke}
            </Button>
          </div>
        )}
      </td>
    </tr>
  );
}

export function Reach({
  roles,
  permissions,
  domains,
  calls_in = [],
  approves_in = [],
}: Pick<KeyInfo, 'roles' | 'permissions' | 'domains' | 'calls_in' | 'approves_in'>): ReactNode {
  const text = useText();
  if (roles.includes('admin')) return text.everything;
  const callLimits = calls_in.includes('*') ? [] : calls_in;
  const places = [...new Set([...domains, ...callLimits, ...approves_in])];
  const hasEveryDomain =
    places.includes('*') || (places.length === 0 && roles.includes('approver'));
  const held = permissions.includes('*') ? (
    text.allPermissions
  ) : (
    <code>{permissions.join(', ')}</code>
  );
  return (
    <>
      {permissions.length > 0 && <div>{held}</div>}
      {permissions.length === 0 && roles.includes('agent') && <div>{text.noPermissions}</div>}
      {hasEveryDomain ? text.allDomains : places.length > 0 && text.inDomains(places.join(', '))}
    </>
  );
}
