import type { ApprovalOptions } from '#client';
import type { ApprovalRequest } from '#protocol';
import { askYesOrNo, canAsk } from '../terminal/ask.js';
import { type JsonOption, note } from '../terminal/output.js';

type Options = JsonOption & { yes?: boolean };

/** How a command asks the user at the terminal, and tells them of a wait for an operator. */
export function approvalOptionsFor(options: Options): ApprovalOptions {
  return { confirm: confirmerFor(options), onWait };
}

function confirmerFor({ yes, json }: Options): ApprovalOptions['confirm'] {
  if (yes) return () => true;
  if (json || !canAsk()) return undefined;
  return ({ summary }) => {
    note(summary);
    return askYesOrNo('Go ahead?');
  };
}

function onWait({ id }: ApprovalRequest): void {
  note(`Waiting for an operator to run: skillbus approvals grant ${id}`, 'yellow');
}
