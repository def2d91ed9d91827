import { Fragment, type ReactNode } from 'react';
import type { Contract, Fallback } from '#contract';
import type { SkillDescription } from '#protocol';
import { useFormat } from '../../i18n/format.js';
import { Badge, Card, Facts, Table } from '../../ui/index.js';
import { Instructions } from './instructions.js';
import { ShapeTable } from './shape-table.js';
import { StepsTable } from './steps-table.js';
import { useText } from './text.js';
import { useSkill } from './use-skill.js';

export function ContractTab(): ReactNode {
  const text = useText();
  const { skill, input, output, internals } = useSkill();
  const implementation = internals?.contract.implementation;
  const sayings = skill.examples.flatMap(({ say }) => say ?? []);
  return (
    <div className="main-and-aside">
      <div className="stack">
        <Card title={text.input}>
          <ShapeTable label={text.input} shape={input} schema={skill.input_schema} />
        </Card>
        <Card title={text.output}>
          {output ? (
            <ShapeTable label={text.output} shape={output} schema={skill.output_schema} />
          ) : (
            <p className="muted">{text.anyOutput}</p>
          )}
        </Card>
        {implementation?.kind === 'steps' && <StepsTable stages={implementation.stages} />}
        <DeclaredErrors errors={skill.errors} />
        {skill.instructions.trim() && (
          <Card title={text.instructions}>
            <Instructions>{skill.instructions}</Instructions>
          </Card>
        )}
      </div>
      <div className="stack">
        <Card title={text.behaviour}>
          <Behaviour skill={skill} contract={internals?.contract} />
        </Card>
        <Sayings title={text.examples} sayings={sayings} />
        <Sayings title={text.notFor} sayings={skill.not_for} />
      </div>
    </div>
  );
}

function DeclaredErrors({ errors }: Pick<Contract, 'errors'>): ReactNode {
  const text = useText();
  if (Object.keys(errors).length === 0) return null;
  return (
    <Card title={text.errors}>
      <Table label={text.errors} columns={[text.code, text.message]}>
        {Object.entries(errors).map(([code, { message, retryable }]) => (
          <tr key={code}>
            <td className="mono">{code}</td>
            <td>
              {message} {retryable && <Badge>{text.retryable}</Badge>}
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Sayings({ title, sayings }: { title: string; sayings: string[] }): ReactNode {
  if (sayings.length === 0) return null;
  return (
    <Card title={title}>
      <ul className="sayings">
        {sayings.map((saying, index) => (
          <li key={index}>{saying}</li>
        ))}
      </ul>
    </Card>
  );
}

function Behaviour({
  skill,
  contract,
}: {
  skill: SkillDescription;
  contract?: Contract;
}): ReactNode {
  const { facts, kinds, yes } = useText();
  const { duration } = useFormat();
  const http = contract?.implementation.kind === 'http' ? contract.implementation : undefined;
  const rates = Object.entries(contract?.rate_limit ?? {}).map(
    ([scope, { calls, per_ms }]) => `${calls} / ${duration(per_ms)} (${scope})`,
  );
  const nameOf = (fallback: Fallback) => {
    if (fallback.kind === 'cache') return `${facts.cache} (${duration(fallback.max_age_ms)})`;
    return fallback.kind === 'skill' ? fallback.skill : JSON.stringify(fallback.value);
  };
  return (
    <Facts
      facts={[
        [facts.domain, skill.domain],
        [facts.owner, skill.owner],
        [facts.kind, kinds[skill.kind]],
        [facts.upstream, http && <Upstream method={http.method} url={http.url} />],
        [facts.timeout, duration(skill.timeout_ms)],
        [facts.retries, contract?.retries],
        [facts.idempotent, skill.idempotent && yes],
        [facts.cache, contract?.cache && duration(contract.cache.ttl_ms)],
        [facts.fallback, contract?.fallback.map(nameOf).join(' → ')],
        [facts.rate, rates.join(', ')],
        [facts.permissions, skill.permissions.join(', ')],
        [facts.internal, skill.internal && yes],
        [facts.user, skill.requires_user && yes],
        [facts.connection, contract?.connection],
        [
          facts.approver,
          skill.approvals
            ?.map((rule) => (rule.if ? `${rule.by} (${rule.if})` : rule.by))
            .join(' → '),
        ],
        [facts.secrets, contract?.secrets.join(', ')],
        [facts.network, contract?.network.join(', ')],
        [facts.files, (skill.files ?? contract?.files)?.join(', ')],
        [facts.tags, skill.tags.join(', ')],
      ]}
    />
  );
}

/** A long address breaks before a slash, and not within a word. */
function Upstream({ method, url }: Record<'method' | 'url', string>): ReactNode {
  return (
    <code>
      {method}{' '}
      {url.split(/(?=[/?&])/).map((part, index) => (
        <Fragment key={index}>
          <wbr />
          {part}
        </Fragment>
      ))}
    </code>
  );
}
