import { Check, CornerDownRight, Minus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type CallRecord, fateOf } from '#protocol';
import { Badge } from '../../ui/index.js';
import { useText } from './text.js';

/** Red is kept for what let the caller down. A declared error or a caller's mistake is grey. */
export function Outcome({
  outcome,
  error,
  fallback,
}: Pick<CallRecord, 'outcome' | 'error' | 'fallback'>): ReactNode {
  const text = useText();
  if (outcome === undefined) return <Badge tone="warn">{text.pending}</Badge>;
  if (outcome !== 'ok') {
    const hasFailed =
      fateOf(error ?? { code: outcome, message: '', retryable: false }) === 'failed';
    return (
      <Badge tone={hasFailed ? 'bad' : 'neutral'} icon={hasFailed ? X : Minus}>
        {outcome}
      </Badge>
    );
  }
  if (fallback)
    return (
      <Badge tone="warn" icon={CornerDownRight}>
        {text.fallback}
      </Badge>
    );
  return (
    <Badge tone="good" icon={Check}>
      {text.ok}
    </Badge>
  );
}

/** What sets a record apart from an ordinary call. */
export function KindBadges({ kind, replay_of, repeat_of }: CallRecord): ReactNode {
  const { kinds } = useText();
  const isTest = kind === 'shadow' && replay_of === undefined;
  return (
    <>
      {kind !== 'reply' && <Badge>{isTest ? kinds.test : kinds[kind]}</Badge>}{' '}
      {repeat_of !== undefined && <Badge>{kinds.repeat}</Badge>}
    </>
  );
}
