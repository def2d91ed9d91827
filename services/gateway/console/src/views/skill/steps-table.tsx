import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { CallStep, Pipeline, SkillCall, Step } from '#contract';
import { useFormat } from '../../i18n/format.js';
import { Badge, Card, Table } from '../../ui/index.js';
import { skillPath } from '../paths.js';
import { useText } from './text.js';

/** Steps that run together have the same number. */
export function StepsTable({ stages }: Pick<Pipeline, 'stages'>): ReactNode {
  const text = useText().steps;
  return (
    <Card title={text.title}>
      <Table label={text.title} columns={text.columns}>
        {stages.flatMap((stage, index) =>
          stage.map((step) => (
            <tr key={step.id}>
              <td>{index + 1}</td>
              <td className="mono">{step.id}</td>
              <td>
                <Action step={step} />
                {step.if !== undefined && (
                  <div className="muted">
                    {text.if} <code>{step.if}</code>
                  </div>
                )}
              </td>
              <td>{'skill' in step && step.undo && <CalledSkill call={step.undo} />}</td>
            </tr>
          )),
        )}
      </Table>
    </Card>
  );
}

function Action({ step }: { step: Step }): ReactNode {
  const text = useText().steps;
  const { duration } = useFormat();
  if ('skill' in step) return <Call step={step} />;
  return 'approve' in step
    ? text.approve[step.approve.by](duration(step.approve.expires_ms))
    : text.sleep(duration(step.sleep_ms));
}

function Call({ step }: { step: CallStep }): ReactNode {
  const text = useText().steps;
  return (
    <>
      <CalledSkill call={step} /> {step.optional && <Badge>{text.optional}</Badge>}
      {step.for_each !== undefined && (
        <div className="muted">
          {text.forEach} <code>{step.for_each}</code>
          {step.max_parallel !== undefined && text.atOnce(step.max_parallel)}
        </div>
      )}
    </>
  );
}

function CalledSkill({ call: { skill, version } }: { call: SkillCall }): ReactNode {
  return (
    <>
      <Link to={skillPath(skill, 'contract')}>{skill}</Link> {version}
    </>
  );
}
