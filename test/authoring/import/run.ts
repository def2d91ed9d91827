import type { Report } from '../../../cli/src/import/report.js';
import { runCli } from '../../support/index.js';

/** Runs `skillbus import KIND`, and gives its report with the exit code. */
export async function runImport(
  kind: string,
  out: string,
  ...args: string[]
): Promise<Report & { code: number | null }> {
  const { code, stdout, stderr } = await runCli(['import', kind, '--json', '--out', out, ...args]);
  const report = JSON.parse(stdout) as Partial<Report>;
  if (!report.skills) throw new Error(stderr);
  return { ...(report as Report), code };
}
