import type { Json } from '#json';
import type { EndUser } from './end-user.js';
import type { Caller } from './keys.js';

/** One end user, by every name and every verified id that the mesh knows them under. */
export interface UserSelector {
  users: string[];
  persons: string[];
}

/** Two verified people can have had the same name, so their ids decide wherever both are known. */
export function selects({ users, persons }: UserSelector, { user, person }: EndUser): boolean {
  if (person !== undefined && persons.length > 0) return persons.includes(person);
  return user !== undefined && users.includes(user);
}

/** One thing that the mesh holds about an end user. */
export interface ExportedItem {
  /** Such as `record`, `job` or `connection`. */
  kind: string;
  data: Json;
}

export interface ExportPage {
  /** A page can be empty and still have a `next`. */
  items: ExportedItem[];
  next?: string;
}

/** What one service did about an erasure. It is asked again until nothing is pending. */
export interface ErasedPart {
  /** How many things of each kind, such as `jobs` or `connections`. */
  removed: Record<string, number>;
  /** Jobs that are still ending or being undone. */
  pending: number;
  /** When the broker's deleted bytes can no longer be opened. */
  complete_at?: string;
}

/**
 * - `stopping`: the user's jobs are being ended, and their things removed from the broker.
 * - `clearing`: their records are unreadable. Copies of their keys are being removed.
 * - `done`: nothing is left to do.
 */
export type ErasureState = 'stopping' | 'clearing' | 'done';

/** It does not say who was erased. */
export interface Erasure {
  id: string;
  state: ErasureState;
  requested_at: string;
  requested_by: Caller;
  /** The user's calls that began up to this time are erased. Later ones are recorded as usual. */
  erased_through?: string;
  /** How many things of each kind. `records` leaves out those in the archive, which are erased too. */
  removed: Record<string, number>;
  /** When the broker's deleted bytes can no longer be opened. */
  broker_complete_at?: string;
  /** Why it is not done, if the last attempt could not finish it. */
  waiting_for?: string;
}

/** Keeps an end user from being erased. */
export interface Hold {
  user: string;
  reason: string;
  placed_at: string;
  placed_by: Caller;
}

export interface TrailEncryption {
  mesh_key_id: string;
  /**
   * What is left of the records that release 0.1.0 stored unencrypted.
   * - `waiting`: some, until an operator confirms that the mesh's key is backed up.
   * - `migrating`: some, which are being encrypted.
   * - `unknown`: none in the database, and the archive has not been listed yet.
   */
  clear_text: 'none' | 'waiting' | 'migrating' | 'unknown';
  /** Keys that an earlier mesh key still wraps, in the database or the archive. */
  keys_to_rewrap: number;
  unfinished_erasures: number;
}
