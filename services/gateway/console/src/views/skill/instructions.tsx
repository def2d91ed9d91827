import type { ReactNode } from 'react';
import Markdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Code } from '../../ui/index.js';
import { useText } from './text.js';

/** An author's text gets no links, loads no pictures, and hides no address from a reviewer. */
const COMPONENTS: Components = {
  h1: 'h3',
  h2: 'h3',
  a: ({ href, children }) => (
    <>
      {children} {href !== children && <code>({href})</code>}
    </>
  ),
  img: ({ src, alt }) => (
    <>
      {alt} <code>({src})</code>
    </>
  ),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

export function Instructions({ children }: { children: string }): ReactNode {
  const text = useText();
  return (
    <>
      <div className="prose">
        <Markdown remarkPlugins={[remarkGfm]} components={COMPONENTS} urlTransform={(url) => url}>
          {children}
        </Markdown>
      </div>
      <details>
        <summary>{text.source}</summary>
        <Code label="Markdown">{children}</Code>
      </details>
    </>
  );
}
