import { Command } from '@commander-js/extra-typings';
import { indent } from '#authoring/text';
import type { Approval, EarlierApproval } from '#protocol';
import { fields } from '../terminal/fields.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { ask, askAllPages } from '../with-client.js';

export const approvalsCommand = new Command('approvals').description(
  'list, grant and deny approvals',
);

approvalsCommand
  .command('list', { isDefault: true })
  .description('list the pending ones that this key asked for or may decide')
  .action(list);

approvalsCommand
  .command('show')
  .description('show one, with its whole input')
  .argument('<id>')
  .action(async (id: string, options: JsonOption) => {
    show(await ask('approvals.get', { id }), options);
  });

approvalsCommand
  .command('grant')
  .description('let the call run, once')
  .argument('<id>')
  .action(async (id: string, options: JsonOption) => {
    show(await ask('approvals.grant', { id }), options);
  });

approvalsCommand
  .command('deny')
  .description('refuse the call, or take back a grant that is not yet spent')
  .argument('<id>')
  .option('--reason <text>', 'for the caller, and for the record')
  .action(async (id: string, { reason, ...options }: JsonOption & { reason?: string }) => {
    show(await ask('approvals.deny', { id, reason }), options);
  });

async function list({ json }: JsonOption): Promise<void> {
  const approvals = (await askAllPages('approvals.list', {})).flatMap((page) => page.approvals);
  if (json) printJson({ approvals });
  else if (approvals.length === 0) print('No approval is pending.');
  else print(approvals.map(describe).join('\n\n'));
}

function show(approval: Approval, { json }: JsonOption): void {
  if (json) {
    printJson(approval);
    return;
  }
  print(describe(approval));
  if (approval.input === undefined) return;
  print('\nInput', 'bold');
  print(indent(JSON.stringify(approval.input, null, 2)));
}

function describe(approval: Approval): string {
  const { id, state, caller, job, earlier, decided_by, summary, outcome } = approval;
  const facts = fields({
    Approval: id,
    State: stateOf(approval),
    'Asked by': `${caller.name}${approval.caller_has_no_key ? ', who has no working key' : ''}`,
    Skill: approval.skill_disabled && 'disabled, so the call cannot run until it is enabled',
    Job: job && `${job.id}, at its step ${job.step}`,
    'Before it': earlier?.map(describeEarlier).join(', then '),
    'Decided by': decided_by?.name,
    Reason: approval.reason,
    Expires: ['pending', 'granted'].includes(state) ? approval.expires_at : undefined,
    'Spent in': approval.spent_by,
    'Followed by': approval.followed_by,
    Outcome: outcome && [outcome.result.replace('_', ' '), outcome.code ?? []].flat().join(': '),
  });
  return `${facts}\n${indent(summary)}`;
}

function describeEarlier({ approver, decided_by }: EarlierApproval): string {
  return approver === 'user' ? 'the user confirmed' : `${decided_by?.name ?? approver} approved`;
}

function stateOf({ state, approver, withdrawn }: Approval): string {
  if (withdrawn) return 'withdrawn by its caller';
  return state === 'pending' ? `waiting for the ${approver}` : state;
}
