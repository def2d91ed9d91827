import type { JsonObject } from '#json';
import type { NeededConnection, Setting } from '../draft.js';
import type { Notes } from '../schema/keywords.js';
import type { References } from '../schema/references.js';

/** What the operations of one document share. */
export interface Api {
  root: JsonObject;
  references: References;
  /** Starts the names of its variables, secrets and permissions. */
  name: string;
  baseUrl?: string;
  /** The security scheme to use, or `none`. */
  auth?: string;
  /** The header that tells the API who the end user is. */
  userHeader?: string;
  /** Keys to add to each `oauth:` block. */
  oauth?: JsonObject;
}

export interface Operation {
  id: string;
  /** The name that it should have, if that is legal and free. */
  wish: string;
  method: string;
  path: string;
  pathItem: JsonObject;
  definition: JsonObject;
}

/** One operation, as it is being turned into a skill. */
export interface Context extends Api, Operation {
  notes: Notes;
  /** Notes that the skill needs the setting, and gives its placeholder. */
  need(setting: Setting): string;
  needConnection(connection: NeededConnection): void;
}
