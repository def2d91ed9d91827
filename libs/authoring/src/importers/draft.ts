/** Texts by their paths in a skill's folder. */
export type Files = Record<string, string>;

/** A skill folder that passes `check`. */
export interface Draft {
  /** What it was made from, such as an operation's id. A later import knows it by this. */
  id: string;
  name: string;
  folder: string;
  files: Files;
  /** The permission that the import has made up for it, since its source names none. */
  permission?: string;
  /** What of the original it does not carry, and why. */
  notes: string[];
}

/** What an executor needs before it can run the skills. */
export interface Setting {
  kind: 'variable' | 'secret';
  name: string;
  about: string;
}

/** What an admin must add before the skills can run, as far as the source says. */
export interface NeededConnection {
  name: string;
  authorize_url?: string;
  token_url?: string;
  revoke_url?: string;
  register_url?: string;
  resource?: string;
  hosts: string[];
  scopes: string[];
}

export const TOKEN_HEADER = { Authorization: 'Bearer ${connection.token}' };

export interface Import {
  /** Tells this source from others that are imported into the same folder. */
  source: string;
  drafts: Draft[];
  skipped: { id: string; reason: string }[];
  /** All that the source has, whether or not it was asked for, if that is known. */
  ids?: string[];
  settings: Setting[];
  connections?: NeededConnection[];
  /** For the end of the report. */
  advice?: string;
}

export interface ImportOptions {
  /** Put before each skill's name. */
  prefix?: string;
  domain?: string;
  /** The names that an earlier import of a source gave, by id. They never move to another skill. */
  earlierNames?: (source: string) => Map<string, string>;
}

/** A document, or a part of one, that cannot be imported. The message gives the cause. */
export class ImportError extends Error {
  override readonly name = 'ImportError';
}

/** The result of `work`, or the `ImportError` that it throws. */
export function attempt<Result>(work: () => Result): Result | ImportError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ImportError) return error;
    throw error;
  }
}

/** Makes each draft, and lists those that cannot be made. */
export function draftEach<Item extends { id: string }>(
  items: Item[],
  draft: (item: Item) => Draft,
): Pick<Import, 'drafts' | 'skipped'> {
  const result: Pick<Import, 'drafts' | 'skipped'> = { drafts: [], skipped: [] };
  for (const item of items) {
    const made = attempt(() => draft(item));
    if (made instanceof ImportError) result.skipped.push({ id: item.id, reason: made.message });
    else result.drafts.push(made);
  }
  return result;
}
