import { Command } from '@commander-js/extra-typings';
import { clientConfig } from '#client/config';
import type { Finding } from '../doctor/finding.js';
import { type JsonOption, print, printJson, type Tone } from '../terminal/output.js';

const TONES: Record<Finding['state'], Tone | undefined> = {
  ok: undefined,
  unchecked: 'dim',
  failing: 'red',
};

export const doctorCommand = new Command('doctor')
  .description('name the part of the mesh that is failing, and the cure')
  .action(doctor);

async function doctor({ json }: JsonOption): Promise<void> {
  const { checkMesh } = await import('../doctor/check-mesh.js');
  const findings = await checkMesh(clientConfig().url);
  const ok = findings.every(({ state }) => state !== 'failing');
  if (json) printJson({ ok, findings });
  else await show(findings);
  if (!ok) process.exitCode = 1;
}

async function show(findings: Finding[]): Promise<void> {
  const { table } = await import('../terminal/table.js');
  const lines = table(findings.map(({ state, component, detail }) => [state, component, detail]));
  findings.forEach(({ state }, index) => print(lines[index] ?? '', TONES[state]));
  for (const finding of findings) {
    if (finding.state === 'failing') print(`\n${finding.component}: ${finding.cure}`);
  }
}
