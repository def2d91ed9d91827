/** What the doctor makes of one part of the mesh. */
export type Finding = { component: string; detail: string } & (
  | { state: 'ok' }
  /** Another failure, or the way of connecting, keeps it out of sight. */
  | { state: 'unchecked' }
  | { state: 'failing'; cure: string }
);

export function ok(component: string, detail: string): Finding {
  return { component, state: 'ok', detail };
}

export function unchecked(component: string, detail: string): Finding {
  return { component, state: 'unchecked', detail };
}

export function failing(component: string, detail: string, cure: string): Finding {
  return { component, state: 'failing', detail, cure };
}
