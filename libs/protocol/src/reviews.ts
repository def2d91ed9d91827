import type { Caller } from './keys.js';
import type { PageRequest, Publication, PublishRequest } from './skills.js';

export const REVIEW_STATES = ['pending', 'approved', 'rejected', 'withdrawn'] as const;

export type ReviewState = (typeof REVIEW_STATES)[number];

/** A publication that needs a second person. Its id covers its author and all that it would publish. */
export interface Review
  extends
    Pick<Publication, 'name' | 'version' | 'digest' | 'compared'>,
    Omit<PublishRequest, 'source' | 'dry_run'> {
  id: string;
  state: ReviewState;
  /** The skill's domain and, if it moves, the one that it leaves. */
  domains: string[];
  /** Whether it would take calls as soon as it is approved. */
  goes_live: boolean;
  submitted_by: Caller;
  submitted_at: string;
  decided_by?: Caller;
  decided_at?: string;
  reason?: string;
}

/** It has no text if it is binary, or is code, which stays with the executors. */
export interface TextFile {
  path: string;
  text?: string;
}

export interface ReviewWithFiles extends Review {
  files: TextFile[];
  /** Those of the version that it was compared with, if the registry has them. */
  files_before: TextFile[];
}

export interface ReviewListRequest extends PageRequest {
  /** Default: `pending`. */
  state?: ReviewState;
}

export interface ReviewList {
  /** Oldest first. */
  reviews: Review[];
  next?: string;
}
