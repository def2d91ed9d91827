import { structuredPatch } from 'diff';
import { Check, OctagonX, TriangleAlert } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { stringify } from 'yaml';
import type { Change, Contract } from '#contract';
import { useOperation } from '../../api/operations.js';
import { Badge, Loaded } from '../../ui/index.js';
import './skill.css';
import { useText } from './text.js';

const LOOKS = {
  breaking: { tone: 'bad', icon: OctagonX },
  undecided: { tone: 'warn', icon: TriangleAlert },
  compatible: { tone: 'good', icon: Check },
} as const;

const LINE_CLASSES: Partial<Record<string, string>> = { '+': 'good', '-': 'bad' };
const MOST_CHANGED_LINES = 2000;

export function ContractDiff({
  name,
  from,
  to,
}: Record<'name' | 'from' | 'to', string>): ReactNode {
  const before = useOperation('inspect', { name, version: from });
  const after = useOperation('inspect', { name, version: to, against: from });
  const earlier = before.data?.internals?.contract;
  return (
    <Loaded query={after}>
      {({ internals }) => (
        <>
          <Changes changes={internals?.changes ?? []} />
          {earlier && internals && from !== to && (
            <Lines before={earlier} after={internals.contract} />
          )}
        </>
      )}
    </Loaded>
  );
}

export function Changes({ changes }: { changes: Change[] }): ReactNode {
  const text = useText();
  if (changes.length === 0) return <p className="muted">{text.noChanges}</p>;
  return (
    <ul className="changes" aria-label={text.changes}>
      {changes.map(({ severity, message }, index) => (
        <li key={index}>
          <Badge {...LOOKS[severity]}>{text.severities[severity]}</Badge>
          <span>{message}</span>
        </li>
      ))}
    </ul>
  );
}

function Lines({ before, after }: Record<'before' | 'after', Contract>): ReactNode {
  const yaml = (contract: Contract) => stringify(contract, { lineWidth: 0 });
  return <TextDiff before={yaml(before)} after={yaml(after)} />;
}

export function TextDiff({ before, after }: Record<'before' | 'after', string>): ReactNode {
  const text = useText();
  const patch = useMemo(
    () =>
      structuredPatch('', '', before, after, '', '', {
        context: 3,
        maxEditLength: MOST_CHANGED_LINES,
      }),
    [before, after],
  );
  if (!patch) return <p className="muted">{text.tooDifferent}</p>;
  return (
    <div className="diff mono" role="group" aria-label={text.fullDiff}>
      {patch.hunks.map(({ newStart, lines }) => (
        <div key={newStart}>
          {lines.map((line, index) => (
            <div key={index} className={LINE_CLASSES[line.charAt(0)]}>
              {`${line.charAt(0)} ${line.slice(1)}`}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
