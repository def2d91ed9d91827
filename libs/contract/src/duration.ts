const UNITS: [milliseconds: number, spellings: string[]][] = [
  [1, ['ms']],
  [1000, ['s', 'sec', 'second', 'seconds']],
  [60_000, ['m', 'min', 'minute', 'minutes']],
  [3_600_000, ['h', 'hour', 'hours']],
  [86_400_000, ['d', 'day', 'days']],
];

/** The milliseconds in `500ms`, `30s`, `5m`, `24h` or `7d`. A bare number is no duration. */
export function parseDuration(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,12}(?:\.\d{1,6})?) ?([a-z]+)$/.exec(text.trim()) ?? [];
  const [unitMs] = UNITS.find(([, spellings]) => spellings.includes(unit)) ?? [];
  if (unitMs === undefined) return undefined;
  const milliseconds = Math.round(Number(amount) * unitMs);
  return Number.isSafeInteger(milliseconds) ? milliseconds : undefined;
}

/** As a contract would write it: in the largest unit that leaves a whole number. */
export function formatDuration(ms: number): string {
  const [unitMs, [unit]] = UNITS.findLast(([each]) => ms % each === 0) ?? [1, ['ms']];
  return `${ms / unitMs}${unit ?? ''}`;
}
