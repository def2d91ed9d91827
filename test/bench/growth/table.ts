import { cpus } from 'node:os';
import { table } from '../../../cli/src/terminal/table.js';
import type { Row } from './figures.js';

export function printTable(rows: Row[]): void {
  const cells = rows.map(({ what, unit, small, value, target = '' }) => [
    what,
    `${shown(value)} ${unit}`,
    small === undefined ? '' : `${shown(small)} ${unit}`,
    small ? (value / small).toFixed(2) : '',
    target,
  ]);
  console.log(table([['', 'MEASURED', 'WITH TEN', 'RATIO', 'TARGET'], ...cells]).join('\n'));
  console.log(`\n${cpus().length} cores of ${cpus()[0]?.model ?? ''}, Node ${process.version}`);
}

function shown(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : 0 });
}
