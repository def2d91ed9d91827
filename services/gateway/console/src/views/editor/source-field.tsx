import type { ReactNode } from 'react';
import type { Problem } from '#contract';
import { Card } from '../../ui/index.js';

interface SourceFieldProps {
  path: string;
  value: string;
  problems: Problem[];
  onChange: (value: string) => void;
}

/** It grows with its text, so that the numbers beside it need no scrolling of their own. */
export function SourceField({ path, value, problems, onChange }: SourceFieldProps): ReactNode {
  const lines = value.split('\n');
  const toneAt = (line: number) => {
    const problem = problems.find((each) => each.file === path && each.line === line);
    return problem && (problem.severity === 'error' ? 'bad' : 'warn');
  };
  return (
    <Card title={path}>
      <div className="source">
        <div aria-hidden>
          {lines.map((_, index) => (
            <div key={index} className={toneAt(index + 1)}>
              {index + 1}
            </div>
          ))}
        </div>
        <textarea
          aria-label={path}
          rows={lines.length + 1}
          wrap="off"
          spellCheck={false}
          autoCapitalize="none"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      </div>
    </Card>
  );
}
