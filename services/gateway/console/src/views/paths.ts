import type { Filters } from './call-filter.js';

type Query = Record<string, string | undefined>;

function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]);
  return given.length === 0 ? path : `${path}?${new URLSearchParams(given).toString()}`;
}

export function skillPath(name: string, tab = '', query: Query = {}): string {
  return withQuery(`/skills/${encodeURIComponent(name)}${tab && `/${tab}`}`, query);
}

export function editorPath(name: string, version?: string): string {
  return withQuery(`/editor/${encodeURIComponent(name)}`, { version });
}

export function reviewEditorPath(name: string, review: string): string {
  return withQuery(editorPath(name), { review });
}

export function approvalPath(id: string): string {
  return `/approvals/${id}`;
}

export function jobPath(id: string): string {
  return `/jobs/${id}`;
}

export function reviewPath(id: string): string {
  return `/approvals/reviews/${id}`;
}

export function callsPath(filter: Filters): string {
  return withQuery('/calls', filter);
}

/** Where a call has steps, its page brings this skill's to the front. */
export function callPath(requestId: string, skill: string): string {
  return withQuery(`/calls/${encodeURIComponent(requestId)}`, { skill });
}
