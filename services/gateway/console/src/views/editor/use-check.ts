import { useEffect, useState } from 'react';
import type { Problem } from '#contract';
import type { DraftCheck, PublishRequest } from '#protocol';
import { ApiError } from '../../api/http.js';
import { useOperation } from '../../api/operations.js';

const PAUSE_MS = 350;

export interface Check {
  /** False while what is known is about an earlier text. */
  isCurrent: boolean;
  passed?: DraftCheck;
  problems: Problem[];
  /** A refusal that is about no one line. */
  refusal?: Error;
}

/** The registry does the checking: it alone knows the catalog, and compiles schemas without a CSP. */
export function useCheck(request: PublishRequest): Check {
  const [settled, setSettled] = useState(request);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(request), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [request]);
  const { data, error, isPending, isPlaceholderData } = useOperation('drafts.check', settled, {
    keepPrevious: true,
  });

  const isCurrent = settled === request && !isPending && !isPlaceholderData;
  if (!error) return { isCurrent, passed: data, problems: data?.warnings ?? [] };
  const problems = problemsIn(error);
  return { isCurrent, problems, refusal: problems.length === 0 ? error : undefined };
}

function problemsIn(error: Error): Problem[] {
  const details = error instanceof ApiError ? (error.body.details ?? []) : [];
  return details.flatMap(({ path, message }) => {
    const [, file, line] = /^(.+):(\d+)$/.exec(path) ?? [];
    return file ? [{ severity: 'error', file, line: Number(line), message }] : [];
  });
}
