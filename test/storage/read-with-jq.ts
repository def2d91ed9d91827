import { execFileSync } from 'node:child_process';

/** Reads archives as an operator does, and gives each line that the jq filter prints. */
export function readWithJq(archives: Buffer[], filter: string): string[] {
  const options = { input: Buffer.concat(archives), encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
  const output = execFileSync('sh', ['-c', 'zcat | jq -r "$0"', filter], options);
  return output.split('\n').filter(Boolean);
}
