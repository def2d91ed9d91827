import { Command } from '@commander-js/extra-typings';
import type { Receipt } from '#protocol';
import { callFields } from '../audit/records.js';
import { fields } from '../terminal/fields.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

export const receiptCommand = new Command('receipt')
  .description('show what really happened in one of your calls')
  .argument('<request-id>')
  .action(async (requestId: string, { json }: JsonOption) => {
    const receipt = await withClient((client) => client.receipt(requestId));
    if (json) printJson(receipt);
    else show(receipt);
  });

function show(receipt: Receipt): void {
  const late = receipt.late ? ' (known only after the caller was answered)' : '';
  print(
    fields({
      Request: receipt.request_id,
      Time: receipt.at,
      Skill: [receipt.skill, receipt.version].join(' '),
      Outcome: receipt.outcome + late,
      Caller: receipt.caller?.name,
      User: receipt.user,
      Attempts: String(receipt.attempts),
      ...callFields(receipt),
    }),
  );
}
