import semver from 'semver';
import { checkReply, describeReply } from '#authoring/skill-tests';
import type { Skillbus } from '#client';
import { approverOf, attachmentsIn, compileAttachmentMapper, type Contract } from '#contract';
import { type Publication, runningJobIn } from '#protocol';

export interface Smoke {
  status: 'passed' | 'failed' | 'skipped';
  message: string;
  request_id?: string;
}

/** A job may take days, and a release cannot wait for that. */
const JOB_WAIT_MS = 5 * 60_000;

type SmokeCall = NonNullable<Contract['probe']> & { user?: string };

/** The call that is safe to make in a real mesh, or why there is none. */
export function smokeCallOf(contract: Contract, user?: string): SmokeCall | Smoke {
  const skipped = (message: string): Smoke => ({ status: 'skipped', message });
  const { probe, effect, examples } = contract;
  const input = examples.find((example) => example.input !== undefined)?.input;
  const call = probe ?? (effect === 'read' && input !== undefined ? { input } : undefined);

  if (approverOf(contract) === 'operator') return skipped("Its calls need an operator's approval.");
  if (!call) {
    return skipped(
      effect === 'write' ? 'It is a write, with no `probe`.' : 'It has no example with an input.',
    );
  }
  if (attachmentsIn(compileAttachmentMapper(contract.input_schema), call.input).length > 0) {
    return skipped('Its input needs a file.');
  }
  if (contract.requires_user && user === undefined) {
    return skipped('It acts for an end user. Name one with --user.');
  }
  return { ...call, user };
}

/** Real data differs from an example's, so any output that fits the contract passes. */
export async function smokeTest(
  client: Skillbus,
  { name, version }: Contract,
  { input, error, user }: SmokeCall,
): Promise<Smoke> {
  const patience = { waitMs: JOB_WAIT_MS, waitForOperatorMs: 0 };
  const reply = await client.invoke(name, input, {
    version,
    user,
    confirm: () => true,
    ...patience,
  });
  const job = runningJobIn(reply);
  if (job) {
    await client.job(job.id).cancel();
    if (job.approval)
      return { status: 'skipped', message: "Its job needs an operator's approval." };
    const message =
      'Its job did not end, and was cancelled. Give it a `probe` that takes under 5 minutes.';
    return { status: 'failed', message, request_id: job.id };
  }
  const { request_id, version: servedBy = version } = reply.meta;
  const faults =
    servedBy === version ? checkReply({ error }, reply) : [`${servedBy} answered in its place.`];
  return faults.length > 0
    ? { status: 'failed', message: faults.join(' '), request_id }
    : { status: 'passed', message: describeReply(reply), request_id };
}

/** Only where no version has ever had traffic, as publishing without a smoke test would. */
export async function goLiveIfFirst(
  client: Skillbus,
  { name, version }: Publication,
): Promise<boolean> {
  const { lines } = await client.request('rollout.status', { name });
  const isUntried = lines.every(({ versions }) =>
    versions.every(({ state }) => state === 'staged'),
  );
  if (!isUntried) return false;
  const { default_line } = await client.request('rollout.start', { name, version });
  const line = semver.major(version);
  if (default_line !== line) await client.request('rollout.default', { name, line });
  return true;
}
