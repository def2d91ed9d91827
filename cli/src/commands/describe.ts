import { Command } from '@commander-js/extra-typings';
import { indent } from '#authoring/text';
import type { SkillDescription } from '#protocol';
import { describeDeprecation } from '../releases/format.js';
import { fields } from '../terminal/fields.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const describeCommand = new Command('describe')
  .description("show a skill's contract")
  .argument('<name>')
  .option('--version <range>', 'a semver range or an exact version')
  .action(describe);

async function describe(name: string, options: JsonOption & { version?: string }): Promise<void> {
  const skill = await withClient((client) => client.describe(name, options.version));
  if (options.json) printJson(skill);
  else await show(skill);
}

async function show(skill: SkillDescription): Promise<void> {
  const { formatDuration } = await import('#contract');
  print(`${skill.name} ${skill.version}`, 'bold');
  print(`${skill.description}\n`);
  print(
    fields({
      Domain: skill.domain,
      Kind: skill.kind,
      Effect: skill.effect,
      Mode: skill.mode && 'job: it may outlast a request, and can be followed and cancelled',
      Timeout: skill.mode ? `${formatDuration(skill.timeout_ms)} in all` : `${skill.timeout_ms} ms`,
      Permissions: skill.permissions.join(', '),
      Internal: skill.internal && 'only other skills and its publishers can call it',
      'End user': skill.requires_user ? 'required' : undefined,
      Approval: skill.approvals
        ?.map((rule) => `by the ${rule.by}, ${rule.if ? `if ${rule.if}` : 'for each call'}`)
        .join('; then '),
      Status: skill.deprecated && describeDeprecation(skill.deprecated),
      Owner: skill.owner,
      Fingerprint: skill.fingerprint,
    }),
  );

  const { sectionsOf } = await import('../describe/sections.js');
  for (const [title, lines] of Object.entries(sectionsOf(skill))) {
    if (lines.length === 0) continue;
    print(`\n${title}`, 'bold');
    print(indent(lines.join('\n')));
  }
}
