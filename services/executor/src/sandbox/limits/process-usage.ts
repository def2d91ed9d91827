import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** Linux counts CPU time in hundredths of a second on every machine that Node runs on. */
const MS_PER_TICK = 10;

/** What a process uses, together with those that it started. */
export interface Usage {
  pids: number[];
  /** Counts buffers and native code, which no heap limit does. */
  residentMb: number;
  /** Without the pages of programs and libraries, which processes share. */
  privateMb: number;
  cpuMs: number;
  /** Linux's `stat` line of each process: its CPU time, page faults, memory and threads. */
  statLines?: string[];
}

/**
 * All zero once the process has ended. Only on Linux are its subprocesses seen. Searching every
 * thread for them is slow, so with those `known` from an earlier search, only main threads are.
 */
export async function usageOf(pid: number, known?: number[]): Promise<Usage> {
  return process.platform === 'linux' ? usageByProc(pid, known) : await usageByPs(pid);
}

/** Whether its processes show no sign of having run since. Outside Linux, that is never known. */
export function isUnchanged({ pids, statLines }: Usage): boolean {
  return pids.every((pid, place) => readProc(`${pid}/stat`) === statLines?.[place]);
}

function usageByProc(root: number, known?: number[]): Usage {
  const usage: Required<Usage> = { pids: [], residentMb: 0, privateMb: 0, cpuMs: 0, statLines: [] };
  const found = new Set([root, ...(known ?? [])]);
  for (const pid of found) {
    // First, so that whatever the process does during this sample shows as a change.
    const stat = readProc(`${pid}/stat`);
    const status = readProc(`${pid}/status`);
    if (status === '') continue;
    const megabytes = (field: RegExp): number => Number(field.exec(status)?.[1] ?? 0) / 1024;
    const residentMb = megabytes(/^VmRSS:\s*(\d+)/m);
    usage.residentMb += residentMb;
    usage.privateMb += residentMb - megabytes(/^RssFile:\s*(\d+)/m);
    usage.cpuMs += cpuTicksIn(stat) * MS_PER_TICK;
    usage.statLines.push(stat);
    usage.pids.push(pid);
    const threads = known ? [String(pid)] : listProc(`${pid}/task`);
    for (const child of childrenOf(pid, threads)) found.add(child);
  }
  return usage;
}

/** Its own user and system time, and those of its children that have ended. */
function cpuTicksIn(stat: string): number {
  const afterName = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return afterName.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

/** A child is listed under the thread that started it. */
function childrenOf(pid: number, threads: string[]): number[] {
  return threads
    .flatMap((thread) => readProc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .map(Number);
}

/** No disk is involved, so going through the thread pool would cost more than the read. */
function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export function listProc(folder: string): string[] {
  try {
    return readdirSync(`/proc/${folder}`);
  } catch {
    return [];
  }
}

async function usageByPs(pid: number): Promise<Usage> {
  const columns = ['-o', 'rss=', '-o', 'time=', '-p', String(pid)];
  const { stdout } = await promisify(execFile)('ps', columns).catch(() => ({ stdout: '' }));
  const [kilobytes = '', time = ''] = stdout.trim().split(/\s+/);
  const seconds = time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  const residentMb = Number(kilobytes) / 1024;
  return { pids: [pid], residentMb, privateMb: residentMb, cpuMs: seconds * 1000 };
}
