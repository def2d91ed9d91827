import { mapValues } from '#json';
import type { Entry } from '../reading/entry.js';
import { checkKeys, compact, required } from '../reading/values.js';
import type { Key, Read, SkillReader } from './field.js';
import { objectSchema } from './value-types.js';

/** A key inside a field, such as `url` in `http`. */
interface SubKey extends Pick<Key, 'schema'> {
  read: Read<unknown>;
  description?: string;
  /** The key is required, and this value is suggested when it is missing. */
  suggested?: string;
}

type ValuesOf<Keys extends Record<string, SubKey>> = {
  [Name in keyof Keys]: ReturnType<Keys[Name]['read']>;
};

type RecordType<Values> = Pick<Key, 'schema'> & {
  read: Read<Values | undefined>;
  /** Reads what is not a map as an empty one, once it is refused. */
  readKeys: (entry: Entry, skill: SkillReader, alsoKnown?: string[]) => Values;
};

/** A map with these keys and no others. Its schema and its readers come from the one declaration. */
export function record<Keys extends Record<string, SubKey>>(
  keys: Keys,
): RecordType<ValuesOf<Keys>> {
  const names = Object.keys(keys);
  const schemas = mapValues(keys, ({ description, schema }: SubKey) =>
    description ? { description, ...schema } : schema,
  );

  function readKeys(entry: Entry, skill: SkillReader, alsoKnown: string[] = []): ValuesOf<Keys> {
    checkKeys(entry, [...names, ...alsoKnown]);
    const values = mapValues(keys, ({ read, suggested }: SubKey, name) =>
      read(suggested ? required(entry.get(name), `${name}: ${suggested}`) : entry.get(name), skill),
    );
    return compact(values) as ValuesOf<Keys>;
  }

  function read(entry: Entry, skill: SkillReader): ValuesOf<Keys> | undefined {
    if (entry.isMap) return readKeys(entry, skill);
    checkKeys(entry, names);
    return undefined;
  }

  const schema = objectSchema(schemas, ...names.filter((name) => keys[name]?.suggested));
  return { schema, read, readKeys };
}

/** For a key whose meaning depends on the others. The map's own reader gets its entry. */
export function readLater(entry: Entry): Entry {
  return entry;
}
