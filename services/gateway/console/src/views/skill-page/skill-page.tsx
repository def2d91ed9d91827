import { Activity, Pencil, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Outlet, useParams } from 'react-router';
import { KINDS } from '#contract';
import type { Inspection } from '#protocol';
import { useOperation } from '../../api/operations.js';
import { may, useKey } from '../../api/session.js';
import { HealthBadge } from '../../figures/health-badge.js';
import { diagnose } from '../../figures/health.js';
import { usePeriod } from '../../figures/period.js';
import { useHealth, useMeshStatus } from '../../figures/queries.js';
import { useText as useFigureText } from '../../figures/text.js';
import { useFormat } from '../../i18n/format.js';
import { Badge, Button, Loaded, Note, Page, Tabs, useParameters } from '../../ui/index.js';
import { lastViewOf } from '../last-view.js';
import { callsPath, editorPath, skillPath } from '../paths.js';
import { KillSwitch } from '../rollouts/kill-switch.js';
import '../skill/skill.css';
import { useText } from '../skill/text.js';

export function SkillPage(): ReactNode {
  const { name = '' } = useParams();
  return <Skill key={name} name={name} />;
}

function Skill({ name }: { name: string }): ReactNode {
  const text = useText();
  const format = useFormat();
  const { effects, causes } = useFigureText();
  const [{ version, period }] = useParameters<'version' | 'period'>();
  const inspection = useOperation('inspect', { name, version });
  const { skill, internals } = inspection.data ?? {};
  const figures = useHealth(name, usePeriod(), internals !== undefined).data;
  const mesh = useMeshStatus();
  const disabled = internals?.disabled !== undefined;
  const needs_executor = !!skill && KINDS[skill.kind].needsExecutor;
  const diagnosis =
    skill && internals && diagnose({ ...skill, ...figures, disabled, needs_executor }, mesh);

  const badges = skill && (
    <>
      {diagnosis && diagnosis.health !== 'unknown' && <HealthBadge {...diagnosis} />}
      <Badge>{skill.version}</Badge>
      <Badge tone={skill.effect === 'write' ? 'info' : 'neutral'}>{effects[skill.effect]}</Badge>
      {skill.mode === 'job' && <Badge>{text.job}</Badge>}
      {internals?.contract.risk === 'high' && (
        <Badge tone="warn" icon={ShieldAlert}>
          {text.highRisk}
        </Badge>
      )}
    </>
  );
  const actions = internals && (
    <>
      <Link className="button" to={callsPath({ skill: name, period })}>
        <Activity />
        {text.seeCalls}
      </Link>
      {skill && KINDS[skill.kind].editable && (
        <Link className="button" to={editorPath(name, version)}>
          <Pencil />
          {text.edit}
        </Link>
      )}
      <KillSwitch internals={internals} />
    </>
  );
  return (
    <Page
      title={name}
      back={{ to: lastViewOf('/skills') ?? '/skills', label: text.skills }}
      lead={skill?.description}
      badges={badges}
      actions={actions}
    >
      {diagnosis?.cause && (
        <Note tone={diagnosis.health === 'failing' ? 'bad' : 'warn'}>
          {diagnosis.cause === 'failures'
            ? text.succeeding(format.percent(figures?.success_percent))
            : causes[diagnosis.cause]}
        </Note>
      )}
      <Loaded query={inspection}>{(loaded) => <Sections inspection={loaded} />}</Loaded>
    </Page>
  );
}

function Sections({ inspection }: { inspection: Inspection }): ReactNode {
  const text = useText();
  const key = useKey();
  const [{ version, period }, change] = useParameters<'version' | 'period'>();
  const { skill, internals } = inspection;
  const tab = (path: string, label: string, query = {}) => ({
    to: skillPath(skill.name, path, { ...query, period }),
    label,
  });
  const tabs = [
    internals && tab('', text.tabs.overview),
    tab('contract', text.tabs.contract, { version }),
    may(key, 'invoke') ? tab('try', text.tabs.try, { version }) : undefined,
    internals && tab('versions', text.tabs.versions),
    internals && tab('release', text.tabs.release),
  ];
  return (
    <>
      {internals?.disabled && <Note tone="warn">{text.isDisabled(internals.disabled.reason)}</Note>}
      {skill.deprecated && (
        <Note tone="warn">
          {text.deprecated(skill.deprecated.replacement, skill.deprecated.retire_on)}
        </Note>
      )}
      <Tabs tabs={tabs.filter((each) => each !== undefined)} />
      {version && (
        <Note action={<Button onClick={() => change({ version: '' })}>{text.unpin}</Button>}>
          {text.isPinned(skill.version)}
        </Note>
      )}
      <Outlet context={inspection} />
    </>
  );
}
