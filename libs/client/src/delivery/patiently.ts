import { setTimeout as sleep } from 'node:timers/promises';
import { RESENDING, SkillbusError } from '#protocol';
import type { AskMesh } from '../attachments/transfer.js';

/** Longer than a broker takes to elect a leader. */
const PATIENCE_MS = 10_000;

/** Asks again while the mesh is busy or restarting, so that one lost chunk does not end a transfer. */
export function patiently(ask: AskMesh): AskMesh {
  return async (operation, request) => {
    // Before a transfer has begun, and after it has failed, there is nothing to save.
    const patienceMs = ['attachments.create', 'attachments.delete'].includes(operation)
      ? 0
      : PATIENCE_MS;
    let giveUpAt: number | undefined;
    for (;;) {
      try {
        return await ask(operation, request);
      } catch (error) {
        giveUpAt ??= Date.now() + patienceMs;
        if (!isPassing(error) || Date.now() >= giveUpAt) throw error;
      }
      await sleep(RESENDING.longestPauseMs * Math.random());
    }
  };
}

/** A full quota is retryable too, but it does not empty in seconds. */
function isPassing(error: unknown): boolean {
  return error instanceof SkillbusError && error.body.retryable && error.code !== 'RATE_LIMITED';
}
