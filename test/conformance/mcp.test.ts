import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { ROOT, TestProcess } from '../support/index.js';
import { type Subject, startSubject } from './subject.js';

const SUITE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');

let subject: Subject;
beforeAll(async () => { subject = await startSubject(); }, 120_000);
afterAll(() => subject.stop());

it('all', async () => {
  for (const args of [['--requirements','2025-11-25'],['--requirements','2026-07-28'],...['directory','enumeration','manifest'].map(s=>['--scenario','sep-2640-skills-'+s])]) {
  const p = new TestProcess('/tmp/agents-scratch/node26/bin/node', [SUITE, 'server', '--url', subject.url, ...args, '-o', '/tmp/agents-scratch/out/'+args[1]]);
  await p.exited;
  }
}, 400_000);
