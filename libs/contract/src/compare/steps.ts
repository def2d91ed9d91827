import type { Contract, Step } from '../contract.js';
import { stepsOf } from '../pipeline/called-skills.js';
import type { Change, Safeguard } from './change.js';
import { both, type Versions } from './difference.js';

/** The safeguards that a workflow's steps have lost. Steps are matched by their ids. */
export function compareSteps(contracts: Versions<Contract>): Change[] {
  const { before, after } = both(contracts, stepsOf);
  return before.flatMap((was) => {
    const loss = lossBetween(
      was,
      after.find(({ id }) => id === was.id),
    );
    if (!loss) return [];
    const [weakens, what] = loss;
    const message = `the step ${was.id} ${what}`;
    return { severity: 'compatible', area: 'behaviour', path: 'steps', message, weakens };
  });
}

function lossBetween(was: Step, is: Step | undefined): [Safeguard, string] | undefined {
  if ('skill' in was) {
    const isLost = was.undo && is && 'skill' in is && !is.undo;
    return isLost ? ['undo', 'is no longer undone'] : undefined;
  }
  if (!('approve' in was)) return undefined;
  if (!is || !('approve' in is)) return ['approval', 'no longer asks for an approval'];
  if (was.approve.by === 'operator' && is.approve.by === 'user') {
    return ['approval', 'asks the end user in place of an operator'];
  }
  const isNarrower = is.if !== undefined && is.if !== was.if;
  return isNarrower ? ['approval', `asks for its approval only if ${is.if ?? ''}`] : undefined;
}
