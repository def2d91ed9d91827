import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Navigate } from 'react-router';
import type { Internals, Traffic } from '#protocol';
import { withCauses } from '../../figures/causes.js';
import { diagnose } from '../../figures/health.js';
import { PeriodChoice, usePeriod } from '../../figures/period.js';
import {
  type CountedHealth,
  useFleet,
  useHealth,
  useMeshStatus,
  useTraffic,
} from '../../figures/queries.js';
import { useText as useFigureText } from '../../figures/text.js';
import { TimeChart } from '../../figures/time-chart.js';
import { useFormat } from '../../i18n/format.js';
import { Card, Empty, Loaded, Note, Stat } from '../../ui/index.js';
import type { Filters } from '../call-filter.js';
import { callsPath, skillPath } from '../paths.js';
import { DependencyMap } from './dependency-map.js';
import { Rankings } from './rankings.js';
import { useText } from './text.js';
import { useSkill } from './use-skill.js';

const FATE_COLOURS = [
  ['answered', 'accent'],
  ['refused', 'edge'],
  ['degraded', 'amber'],
  ['failed', 'red'],
] as const;

export function Overview(): ReactNode {
  const { skill, internals } = useSkill();
  if (!internals) return <Navigate to={skillPath(skill.name, 'contract')} replace />;
  return <Usage name={skill.name} internals={internals} />;
}

function Usage({ name, internals }: { name: string; internals: Internals }): ReactNode {
  const text = useText();
  const period = usePeriod();
  const health = useHealth(name, period);
  const traffic = useTraffic(name, period);
  return (
    <>
      {internals.uses.length > 0 && <RootCauses name={name} />}
      <Card title={text.traffic} actions={<PeriodChoice />}>
        <Loaded query={health}>
          {(figures) => (
            <>
              {figures && <Figures health={figures} />}
              <Loaded query={traffic}>{(series) => <Charts traffic={series} />}</Loaded>
            </>
          )}
        </Loaded>
      </Card>
      {health.data && health.data.calls > 0 && <Rankings health={health.data} />}
      <Card title={text.map}>
        <DependencyMap name={name} uses={internals.uses} usedBy={internals.used_by} />
      </Card>
    </>
  );
}

function RootCauses({ name }: { name: string }): ReactNode {
  const text = useFigureText();
  const period = usePeriod();
  const mesh = useMeshStatus();
  const fleet = useFleet(period).data?.map((skill) => ({ ...skill, ...diagnose(skill, mesh) }));
  const causes = withCauses(fleet ?? []).find((skill) => skill.name === name)?.rootCauses ?? [];
  if (causes.length === 0) return null;
  return (
    <Note tone="warn">
      <span className="row">
        {text.needsUnwell}
        {causes.map((cause) => (
          <Link key={cause} to={skillPath(cause, '', { period })}>
            {cause}
          </Link>
        ))}
      </span>
    </Note>
  );
}

function Figures({ health }: { health: CountedHealth }): ReactNode {
  const text = useText();
  const format = useFormat();
  const { name: skill, since, until, calls, success_percent: success } = health;
  const linked = (value: string, hasCalls: boolean, filter: Filters) =>
    hasCalls ? <Link to={callsPath({ skill, since, until, ...filter })}>{value}</Link> : value;
  const share = (percent: number | undefined, filter: Filters) =>
    linked(format.percent(percent), Boolean(percent), filter);
  return (
    <div className="stats">
      <Stat
        label={text.calls}
        value={linked(format.count(calls), calls > 0, { counted_as: 'call' })}
      />
      <Stat
        label={text.success}
        value={linked(format.percent(success), (success ?? 100) < 100, { counted_as: 'failed' })}
      />
      <Stat label="p95" value={format.duration(health.p95_ms)} />
      <Stat
        label={text.fallbacks}
        value={share(health.fallback_percent, { counted_as: 'degraded' })}
      />
      <Stat
        label={text.badInput}
        value={share(health.input_violation_percent, { counted_error: 'INVALID_INPUT' })}
      />
      <Stat
        label={text.badOutput}
        value={share(health.output_violation_percent, { attempt_outcome: 'INVALID_OUTPUT' })}
      />
    </div>
  );
}

function Charts({ traffic: { points, step_ms } }: { traffic: Traffic }): ReactNode {
  const text = useText();
  const format = useFormat();
  if (points.every((point) => FATE_COLOURS.every(([fate]) => point[fate] === 0))) {
    return <Empty icon={ChartColumn} title={text.noCalls} />;
  }
  const axis = { times: points.map(({ at }) => at), stepMs: step_ms };

  return (
    <div className="columns">
      <TimeChart
        {...axis}
        label={text.callsPer(format.duration(step_ms))}
        kind="bars"
        unit="count"
        series={FATE_COLOURS.map(([fate, colour]) => ({
          name: text.fates[fate],
          colour,
          values: points.map((point) => point[fate]),
        }))}
      />
      <TimeChart
        {...axis}
        label={text.latency}
        kind="lines"
        unit="duration"
        series={[
          { name: 'p95', colour: 'accent', values: points.map(({ p95_ms }) => p95_ms) },
          {
            name: text.median,
            colour: 'muted',
            dashed: true,
            values: points.map(({ p50_ms }) => p50_ms),
          },
        ]}
      />
    </div>
  );
}
