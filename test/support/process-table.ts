import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  parent: number;
  command: string;
}

export function isRunning(pid: number): boolean {
  return liveProcesses().some((row) => row.pid === pid);
}

export function descendantsOf(pid: number, table = liveProcesses()): ProcessRow[] {
  const children = table.filter((row) => row.parent === pid);
  return children.flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}

/** A zombie does not count: in a container, nothing may be there to reap it. */
function liveProcesses(): ProcessRow[] {
  const rows = process.platform === 'linux' ? fromProc() : fromPs();
  return rows
    .filter(({ state }) => state !== undefined && !state.startsWith('Z'))
    .map(({ pid, parent, command = '' }) => ({
      pid: Number(pid),
      parent: Number(parent),
      command,
    }));
}

type Columns = Partial<Record<'pid' | 'parent' | 'state' | 'command', string>>;

/** Small Linux images have no `ps`. */
function fromProc(): Columns[] {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      return { pid, .../\((?<command>.*)\) (?<state>\S) (?<parent>\d+)/s.exec(stat)?.groups };
    } catch {
      return {};
    }
  });
}

function fromPs(): Columns[] {
  const lines = execFileSync('ps', ['-Ao', 'pid=,ppid=,stat=,comm=']).toString().split('\n');
  const columns = /(?<pid>\d+) +(?<parent>\d+) +(?<state>\S+) +(?<command>.*)/;
  return lines.map((line) => ({ ...columns.exec(line)?.groups }));
}
