import xmlbuilder from 'xmlbuilder';
import { bySkill, type CaseResult, countsOf } from './results.js';

/** One suite for each version of a skill. */
export function junitXml(results: CaseResult[]): string {
  const root = xmlbuilder
    .create('testsuites', { encoding: 'UTF-8', invalidCharReplacement: '\uFFFD' })
    .att({ name: 'skillbus', ...totalsOf(results) });
  for (const [label, own] of bySkill(results)) {
    const suite = root.ele('testsuite', { name: label, ...totalsOf(own) });
    for (const { kind, name, status, messages, duration_ms } of own) {
      const time = duration_ms / 1000;
      const testCase = suite.ele('testcase', { classname: label, name: `${kind}: ${name}`, time });
      const [message = ''] = messages;
      if (status === 'failed') testCase.ele('failure', { message }, messages.join('\n'));
      if (status === 'skipped') testCase.ele('skipped', { message });
      if (status === 'shown') testCase.ele('system-out', {}, messages.join('\n'));
    }
  }
  return `${root.end({ pretty: true })}\n`;
}

function totalsOf(results: CaseResult[]): Record<string, number> {
  const { failed, skipped } = countsOf(results);
  const time = results.reduce((total, { duration_ms }) => total + duration_ms, 0) / 1000;
  return { tests: results.length, failures: failed, errors: 0, skipped, time };
}
