import { RE2JS } from 're2js';

export interface Pattern {
  /** In instructions: `a{100}` has about a hundred. */
  size: number;
  test(text: string): boolean;
  /** ajv tells patterns apart by this. */
  toString(): string;
}

/** Matches in linear time, so that no pattern can stall a router. Throws on what RE2 cannot run. */
export function compilePattern(source: string): Pattern {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
  return {
    size: compiled.programSize(),
    test: (text) => compiled.test(text),
    toString: () => source,
  };
}
