import { diffJson, type Json, mapChildren, parsePointer, type Path, pointerTo } from '#json';
import { type AttachmentHash, type CallRecord, fateOf, type Replay } from '#protocol';

const MAX_DIFFERENCES = 100;

export type RecordedAnswer = Pick<CallRecord, 'output' | 'error' | 'fallback'>;

export function compareAnswers(
  before: RecordedAnswer,
  after: RecordedAnswer,
  ignore: string[],
): Pick<Replay, 'verdict' | 'differences' | 'more_differences'> {
  if (fateOf(after.error) !== 'answered') return { verdict: 'failed', differences: [] };
  if (fateOf(before.error) !== 'answered' || before.fallback) {
    return { verdict: 'recovered', differences: [] };
  }
  if (before.error || after.error) {
    const isSame = before.error?.code === after.error?.code;
    return { verdict: isSame ? 'same' : 'different', differences: [] };
  }

  const patterns = ignore.map(parsePointer);
  const found = [...diffJson(before.output, after.output)].filter(
    ({ path }) => !patterns.some((pattern) => covers(pattern, path)),
  );
  // Changes come first, so that a long list of additions cannot hide them.
  found.sort((a, b) => Number(a.isAddedField) - Number(b.isAddedField));
  const [first] = found;
  return {
    verdict: first ? (first.isAddedField ? 'extended' : 'different') : 'same',
    differences: found
      .slice(0, MAX_DIFFERENCES)
      .map(({ path, before, after }) => ({ path: pointerTo(path), before, after })),
    more_differences: found.length > MAX_DIFFERENCES ? found.length - MAX_DIFFERENCES : undefined,
  };
}

/** Each call gives its files new ids, so they are compared by their bytes. */
export function withHashesAsIds(
  output: Json | undefined,
  attachments: AttachmentHash[] = [],
): Json | undefined {
  const hashes = new Map<Json, string>(
    attachments.map((each) => [each.attachment_id, each.sha256]),
  );
  const replace = (value: Json): Json => hashes.get(value) ?? mapChildren(value, replace);
  return output === undefined || hashes.size === 0 ? output : replace(output);
}

/** Whether the path is at or below the pattern, in which `*` stands for any one step. */
function covers(pattern: string[], path: Path): boolean {
  if (pattern.length > path.length) return false;
  return pattern.every((step, index) => step === '*' || step === String(path[index]));
}
