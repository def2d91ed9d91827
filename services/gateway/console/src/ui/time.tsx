import { type ReactNode, useEffect, useReducer } from 'react';
import { NONE, useFormat } from '../i18n/format.js';

const REDRAW_MS = 10_000;

/** How long ago or ahead, with the exact time as its tooltip. */
export function Time({ at }: { at?: string }): ReactNode {
  const format = useFormat();
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(redraw, REDRAW_MS);
    return () => clearInterval(timer);
  }, []);
  if (at === undefined) return NONE;
  return (
    <time dateTime={at} title={format.moment(at)}>
      {format.relative(at)}
    </time>
  );
}
