import type { ReactNode } from 'react';
import { CopyButton } from './button.js';

/** Text exactly as it is, under a caption and with a button to copy it. */
export function Code({ label, children }: { label: string; children: string }): ReactNode {
  return (
    <figure className="code">
      <figcaption>
        {label}
        <CopyButton value={children} />
      </figcaption>
      <pre tabIndex={0}>{children}</pre>
    </figure>
  );
}

export function JsonView({ label, value }: { label: string; value: unknown }): ReactNode {
  return <Code label={label}>{JSON.stringify(value ?? null, null, 2)}</Code>;
}

/** A sentence in which what stands between backticks is code. */
export function Sentence({ children }: { children: string }): ReactNode {
  const parts = children.split(/`([^`]+)`/);
  return (
    <span>
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <code key={index} className="word">
            {part}
          </code>
        ),
      )}
    </span>
  );
}
