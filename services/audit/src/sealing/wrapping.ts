import { MeshKey } from '#mesh-state';
import type { Wrapped } from '../database/schema.js';

/** The tables in which the mesh's key wraps a value. A rotation rewraps these and nothing else. */
export const WRAPPING_TABLES = ['audit_keys', 'audit_holds', 'audit_erasures'] as const;

type Table = (typeof WRAPPING_TABLES)[number];

/** The `wrapped_by` of what a mesh key wrapped that an operator has given up. */
export const ABANDONED = 'abandoned';

export const UNWRAPPED = { wrapped: null, wrapped_by: null } as const;

export function wrap(meshKey: MeshKey, table: Table, id: string, value: unknown): Wrapped {
  const wrapped = meshKey.seal(`${table} ${id}`, JSON.stringify(value));
  return { id, wrapped, wrapped_by: MeshKey.idOf(wrapped) };
}

/** Undefined if the value was destroyed or given up. */
export function unwrap(meshKey: MeshKey, table: Table, row: Wrapped): unknown {
  if (row.wrapped === null || row.wrapped_by === ABANDONED) return undefined;
  return JSON.parse(meshKey.open(`${table} ${row.id}`, row.wrapped));
}
