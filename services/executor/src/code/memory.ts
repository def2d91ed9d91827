import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** Resident memory counts buffers and native code, which no heap limit does. 0 once it has ended. */
export async function residentMb(pid: number): Promise<number> {
  if (process.platform === 'linux') return kilobytesOfTree(pid) / 1024;
  return (await kilobytesByPs(pid).catch(() => 0)) / 1024;
}

/** Under bubblewrap, the handler is a grandchild of the process that was started. */
function kilobytesOfTree(pid: number): number {
  const own = Number(/^VmRSS:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1] ?? 0);
  const children = readProc(`${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
  return children.map(Number).reduce((sum, child) => sum + kilobytesOfTree(child), own);
}

/** No disk is involved, so going through the thread pool would cost more than the read. */
function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

async function kilobytesByPs(pid: number): Promise<number> {
  return Number((await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)])).stdout);
}
