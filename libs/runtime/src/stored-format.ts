/** Stored data that a later release wrote. It is left alone, never read in part or overwritten. */
export class NewerFormatError extends Error {
  override readonly name = 'NewerFormatError';

  constructor(what: string, found: unknown, known: number) {
    super(
      `${what} is stored in format ${String(found)}, and this release knows format ${known}. ` +
        'Run the release of Skillbus that wrote it, or a later one.',
    );
  }
}

/** Everything that Skillbus stores in JetStream is a JSON object that starts with its format. */
export interface StoredFormat<Value> {
  encode(value: Value): string;
  decode(text: string): Value;
}

export function storedFormat<Value extends object>(
  what: string,
  format: number,
): StoredFormat<Value> {
  return {
    encode: (value) => JSON.stringify({ format, ...value }),
    decode(text) {
      const { format: found, ...value } = JSON.parse(text) as { format?: unknown };
      if (found !== format) throw new NewerFormatError(what, found, format);
      return value as Value;
    },
  };
}
