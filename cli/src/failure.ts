export function reportFailure(error: unknown, { json }: { json: boolean }): number {
  const expected = error instanceof Error && error.name === 'ConfigError';
  console.error(expected || json ? (error as Error).message : error);
  return 1;
}
