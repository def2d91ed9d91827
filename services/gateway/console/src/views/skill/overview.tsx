import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Navigate } from 'react-router';
import type { Internals, SkillHealth, Traffic } from '#protocol';
import { PeriodChoice, usePeriod } from '../../figures/period.js';
import { useHealth, useTraffic } from '../../figures/queries.js';
import { TimeChart } from '../../figures/time-chart.js';
import { useFormat } from '../../i18n/format.js';
import { Card, Empty, Loaded, Stat } from '../../ui/index.js';
import { callsPath, skillPath } from '../paths.js';
import { DependencyMap } from './dependency-map.js';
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

function Figures({ health }: { health: SkillHealth }): ReactNode {
  const text = useText();
  const format = useFormat();
  return (
    <div className="stats">
      <Stat label={text.calls} value={format.count(health.calls)} />
      <Stat label={text.success} value={format.percent(health.success_percent)} />
      <Stat label="p95" value={format.duration(health.p95_ms)} />
      <Stat label={text.fallbacks} value={format.percent(health.fallback_percent)} />
      <Stat label={text.badInput} value={format.percent(health.input_violation_percent)} />
      <Stat label={text.badOutput} value={format.percent(health.output_violation_percent)} />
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
  const callsPer = text.callsPer(format.duration(step_ms));
  return (
    <div className="columns">
      <div className="stack tight">
        <h3>{callsPer}</h3>
        <TimeChart
          {...axis}
          label={callsPer}
          kind="bars"
          unit="count"
          series={FATE_COLOURS.map(([fate, colour]) => ({
            name: text.fates[fate],
            colour,
            values: points.map((point) => point[fate]),
          }))}
        />
      </div>
      <div className="stack tight">
        <h3>{text.latency}</h3>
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
    </div>
  );
}

function Rankings({ health }: { health: SkillHealth }): ReactNode {
  const text = useText();
  const period = usePeriod();
  const link = (filter: Record<string, string>) =>
    callsPath({ skill: health.name, period, ...filter });
  const errors = health.top_errors.map(({ code, calls }) => ({
    label: code,
    calls,
    to: link({ outcome: code }),
  }));
  const callers = health.top_callers.map(({ caller, calls }) => ({
    label: caller.name,
    calls,
    to: link({ caller: caller.name }),
  }));
  return (
    <div className="columns">
      <Card title={text.topErrors}>
        {errors.length > 0 ? (
          <Ranking entries={errors} tone="bad" />
        ) : (
          <p className="muted">{text.noErrors}</p>
        )}
      </Card>
      <Card title={text.topCallers}>
        <Ranking entries={callers} tone="info" />
      </Card>
    </div>
  );
}

interface RankingProps {
  entries: { label: string; calls: number; to: string }[];
  tone: 'bad' | 'info';
}

function Ranking({ entries, tone }: RankingProps): ReactNode {
  const format = useFormat();
  const most = Math.max(...entries.map(({ calls }) => calls));
  return (
    <ol className={`ranking ${tone}`}>
      {entries.map(({ label, calls, to }, index) => (
        <li key={index}>
          <Link to={to} style={{ backgroundSize: `${(100 * calls) / most}% 100%` }}>
            <span className="truncate">{label}</span>{' '}
            <span className="number">{format.count(calls)}</span>
          </Link>
        </li>
      ))}
    </ol>
  );
}
