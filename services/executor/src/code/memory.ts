import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Resident memory counts buffers and native code, which no heap limit does. 0 once it has ended. */
export async function residentMb(pid: number): Promise<number> {
  const measure = process.platform === 'linux' ? kilobytesOfTree : kilobytesByPs;
  return (await measure(pid).catch(() => 0)) / 1024;
}

/** Under bubblewrap, the handler is a grandchild of the process that was started. */
async function kilobytesOfTree(pid: number): Promise<number> {
  const read = (file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  const [status, children] = await Promise.all([read('status'), read(`task/${pid}/children`)]);
  const own = Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0);
  const below = await Promise.all((children.match(/\d+/g) ?? []).map(Number).map(kilobytesOfTree));
  return below.reduce((sum, kilobytes) => sum + kilobytes, own);
}

async function kilobytesByPs(pid: number): Promise<number> {
  return Number((await promisify(execFile)('ps', ['-o', 'rss=', '-p', String(pid)])).stdout);
}
