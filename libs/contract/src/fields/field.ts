import type { JsonObject } from '#json';
import type { Change, Safeguard } from '../compare/change.js';
import { both, type Versions } from '../compare/difference.js';
import type { Contract, Implementation } from '../contract.js';
import type { Entry } from '../reading/entry.js';

/** A declaration for every field of `Contract`. The compiler refuses one that is left out. */
export type Fields = { [Name in keyof Required<Contract>]: Field<Contract[Name]> };

/** A field is written under its own name in the front matter, unless it lists other `keys`. */
type Field<Value> = (Key | { keys: Record<string, Key> }) &
  ({ read: Read<Value> } | { read: Read<Value | undefined>; default: Value }) & {
    change: ChangeRule | ((contracts: Versions<Contract>) => Change[]);
  };

/** A key of the front matter, as editors and the reference describe it. */
export interface Key {
  /** In Markdown. The choices or the range in `schema` are added to it. */
  description: string;
  schema: JsonObject;
  default?: unknown;
  /** Describes a default that `read` works out, or that is no plain value. */
  defaultText?: string;
  /** Names that authors write by mistake. They are refused, and this key is suggested. */
  wrongNames?: string[];
  /** Other tools use this key too, so a similar key, such as `model`, is no misspelling of it. */
  isCommon?: true;
}

/** Reports problems on the entry. It must not throw, so that all problems show at once. */
export type Read<Value> = (entry: Entry, skill: SkillReader) => Value;

/** The contract that a step would call; undefined if the finder cannot tell. */
export type FindSkill = (name: string, range?: string) => Contract | MissingSkill | undefined;

interface MissingSkill {
  /** It may still be published, so its absence is only a warning. */
  mayBePublishedLater: boolean;
  meant?: string;
}

export interface WrittenSkill {
  folder: string;
  front: Entry;
  body: string;
  /** Entries from sidecar files, by the key that each stands in for. */
  sidecars: Partial<Record<string, Entry>>;
  handlers: Extract<Implementation, { entry: string }>[];
  findSkill?: FindSkill;
}

export interface SkillReader extends WrittenSkill {
  /** Another field's value. Each field is read once, when it is first needed. */
  get<Name extends keyof Contract>(name: Name): Contract[Name];
  /** Runs a reader that several fields share, once for this skill. */
  once<Value>(read: (skill: SkillReader) => Value): Value;
}

/** How a change of a field's value is judged. */
export interface ChangeRule {
  area: 'behaviour' | 'access' | 'docs';
  /** The value is too long or too private to repeat in a message. */
  quiet?: true;
  /** How the change breaks callers, if it does. */
  breaks?: (contracts: Versions<Contract>) => string | false;
  /** What the field means depends on other fields, so `breaks` is asked even if it is unchanged. */
  dependsOnOthers?: true;
  /** The safeguard that the field provides, and whether the change loosens it. */
  weakens?: [Safeguard, ChangeTest];
}

type ChangeTest = (contracts: Versions<Contract>) => boolean;

/** The input schema to check other fields against. Undefined if it has a fault of its own. */
export function validInputSchema(skill: SkillReader): Contract['input_schema'] | undefined {
  const schema = skill.get('input_schema');
  return (skill.sidecars.input_schema ?? skill.front.get('input_schema')).faulty
    ? undefined
    : schema;
}

/** Whether the new version's list has an item that the old one lacks. */
export function gains(listOf: (contract: Contract) => string[]): ChangeTest {
  return (contracts) => {
    const { before, after } = both(contracts, listOf);
    return after.some((item) => !before.includes(item));
  };
}

export function loses(listOf: (contract: Contract) => string[]): ChangeTest {
  return ({ before, after }) => gains(listOf)({ before: after, after: before });
}
