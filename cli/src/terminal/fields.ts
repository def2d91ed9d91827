/** Labelled values, one a line, leaving out those that are absent or empty. */
export function fields(values: Record<string, string | undefined>): string {
  const width = Math.max(...Object.keys(values).map((label) => label.length));
  return Object.entries(values)
    .flatMap(([label, value]) => (value ? `${label.padEnd(width)}  ${value}` : []))
    .map((line) => line.replaceAll('\n', ' '))
    .join('\n');
}
