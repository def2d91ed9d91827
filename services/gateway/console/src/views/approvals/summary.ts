/** A summary's first line says what the skill does, and each of the others gives a field. */
export function readSummary(summary: string): { headline: string; fields: string[] } {
  const [headline = '', ...fields] = summary.split('\n').map((line) => line.trim());
  return { headline, fields };
}
