import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Resident memory counts buffers and native code, which no heap limit does. 0 once it has ended. */
export async function residentMb(pid: number): Promise<number> {
  const kilobytes = await residentKilobytes(pid).catch(() => undefined);
  return Number(kilobytes ?? 0) / 1024;
}

async function residentKilobytes(pid: number): Promise<string | undefined> {
  if (process.platform === 'linux') {
    return /^VmRSS:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1];
  }
  return (await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)])).stdout;
}
