import type { Change } from '#contract';
import { print, type Tone } from '../terminal/output.js';

const TONES: Record<Change['severity'], Tone> = {
  breaking: 'red',
  undecided: 'yellow',
  compatible: 'dim',
};

export function printChanges(changes: Change[]): void {
  for (const { severity, message } of changes) {
    print(`  ${severity.padEnd('compatible'.length)}  ${message}`, TONES[severity]);
  }
}
