import {
  type CaseResult,
  checkRepeat,
  checkReply,
  describeReply,
  describeUndoing,
  FAILING_SKILL,
  footprintOf,
  resultOf,
  type TestCase,
  withTestSteps,
} from '#authoring/skill-tests';
import type { Skillbus } from '#client';
import { type Contract, stepsOf } from '#contract';
import type { Json } from '#json';
import type { Caller, Reply } from '#protocol';
import type { Sandbox } from '../../../services/executor/src/index.js';
import { uploadNamedFiles } from '../calls/named-files.js';
import type { SkillState } from '../dev/executors.js';
import type { TemporaryMesh } from '../dev/temporary-mesh.js';
import { describeError } from '../failure.js';
import { note } from '../terminal/output.js';
import { withClient } from '../with-client.js';
import { CaseCall } from './case-call.js';
import type { StubNetwork } from './stub-network.js';
import type { TestAccounts } from './test-accounts.js';

export interface RunnerOptions {
  user: string;
  repeat: number;
  accounts: TestAccounts;
  /** Absent when the mesh has the real one. */
  network?: StubNetwork;
}

/** Runs cases one at a time in a mesh, each as if it were the first call. */
export class CaseRunner {
  /** The router has seen a call that could change the answer to a later one. */
  private needsNewRouter = false;
  private readonly contracts: Contract[];

  private constructor(
    private readonly running: TemporaryMesh,
    private readonly agent: Skillbus,
    private readonly caller: Caller,
    private readonly skills: SkillState[],
    private readonly options: RunnerOptions,
  ) {
    this.contracts = skills.flatMap(({ contract }) => contract ?? []);
  }

  static async use(
    running: TemporaryMesh,
    options: RunnerOptions,
    work: (runner: CaseRunner) => Promise<void>,
  ): Promise<void> {
    const { mesh, admin, url } = running;
    const skills = await mesh.serveSkills();
    warnOfGaps(await mesh.sandbox(), skills);
    for (const { publication, contract } of skills) {
      if (contract && stepsOf(contract).length > 0)
        await mesh.replaceContract(withTestSteps(contract));
      if (publication?.disabled) await admin.request('enable', { name: publication.name });
    }
    await options.accounts.addConnections(skills.flatMap(({ contract }) => contract ?? []));
    // As a publisher, it may call a version that is staged beside a higher one.
    const { key, caller } = await admin.request('keys.create', {
      name: 'test',
      roles: ['agent', 'publisher'],
      permissions: ['*'],
      domains: ['*'],
      unattended: true,
    });
    await mesh.catalog.confirm();
    await withClient((agent) => work(new CaseRunner(running, agent, caller, skills, options)), {
      url,
      key,
    });
  }

  /** Why the mesh does not serve a skill whose contract is sound, as when its code does not build. */
  private loadErrorsOf({ name, version }: Contract): string[] {
    const state = this.skills.find((each) => each.name === name && each.version === version);
    const errors = state?.problems.filter(({ severity }) => severity === 'error') ?? [];
    return [
      ...errors.map(({ file, line, message }) => `${file}:${line}: ${message}`),
      ...(state?.refusal ? [describeError(state.refusal)] : []),
    ];
  }

  async run(testCase: TestCase): Promise<CaseResult> {
    const started = performance.now();
    const { expect, kind } = testCase;
    const loadErrors = this.loadErrorsOf(testCase.called);
    if (loadErrors.length > 0) return resultOf(testCase, 'failed', loadErrors);

    const { result: reply, unmatched } = await this.call(testCase);
    const end = (status: CaseResult['status'], messages: string[]): CaseResult =>
      resultOf(testCase, status, messages, Math.round(performance.now() - started));

    // Stubs that were written for other input may well not cover it.
    const isDerived = kind === 'boundary' || kind === 'fault';
    if (unmatched.length > 0) return end(isDerived ? 'skipped' : 'failed', unmatched);
    if (!expect) return end('shown', describeOutcome(testCase, reply));

    const faults = checkReply(expect, reply);
    if (faults.length > 0) return end('failed', [...faults, ...(await this.diagnosesOf(reply))]);
    const drift = await this.checkRepeats(reply, testCase);
    return end(drift.length > 0 ? 'failed' : 'passed', drift);
  }

  private async checkRepeats(first: Reply, testCase: TestCase): Promise<string[]> {
    const { called, kind } = testCase;
    // A write is meant to change things, and so to answer differently.
    if (called.effect === 'write' || kind === 'refusal') return [];
    for (let run = 2; run <= this.options.repeat; run++) {
      const drift = checkRepeat(first, (await this.call(testCase)).result, run);
      if (drift.length > 0) return drift;
    }
    return [];
  }

  private async call(testCase: TestCase): Promise<{ result: Reply; unmatched: string[] }> {
    const { called, kind, stubs = [] } = testCase;
    const { network } = this.options;
    if (this.needsNewRouter) await this.running.mesh.replaceRouter();

    const invoke = (): Promise<Reply> => this.withFailure(testCase, () => this.invoke(testCase));
    const outcome = await (network?.during(stubs, invoke) ?? {
      result: await invoke(),
      unmatched: [],
    });
    const { ok, meta } = outcome.result;
    const hadTrouble = !ok || meta.degraded === true || (meta.attempts ?? 0) > 1;
    this.needsNewRouter =
      kind !== 'refusal' && (hadTrouble || footprintOf(called, this.contracts).leavesRouterState);
    return outcome;
  }

  private async withFailure(
    { called, fail }: TestCase,
    call: () => Promise<Reply>,
  ): Promise<Reply> {
    if (!fail) return call();
    const { mesh, admin } = this.running;
    await admin.request('publish', { source: FAILING_SKILL });
    await mesh.replaceContract(withTestSteps(called, fail));
    const reply = await call();
    await mesh.replaceContract(withTestSteps(called));
    return reply;
  }

  private async invoke(testCase: TestCase): Promise<Reply> {
    const { called, user = this.options.user } = testCase;
    await this.options.accounts.connect(this.caller, user);
    const json = await uploadNamedFiles(
      this.agent,
      called.input_schema,
      JSON.stringify(testCase.input),
      { user },
    );
    const input = JSON.parse(json) as Json;
    const call = new CaseCall(this.running, this.agent, { ...testCase, input, user });
    const { hasJobs } = footprintOf(called, this.contracts);
    return hasJobs ? call.invokeWithJobs() : call.invoke();
  }

  /** What callers never see: the traceback, or what the upstream said. */
  private async diagnosesOf({ meta: { request_id } }: Reply): Promise<string[]> {
    const { admin } = this.running;
    // A receipt waits until the call's records can be searched.
    await admin.send('receipt', { request_id });
    const { records } = await admin.request('audit.query', { request_id });
    const attempts = records.flatMap((record) => ('attempts' in record ? record.attempts : []));
    const diagnoses = new Set(attempts.flatMap(({ diagnosis }) => diagnosis ?? []));
    return [...diagnoses].filter((diagnosis) => !diagnosis.includes(FAILING_SKILL.folder));
  }
}

/** The message of a failure that the test has made would only describe the test's own means. */
function describeOutcome({ fail }: TestCase, reply: Reply): string[] {
  if (!fail || reply.ok || reply.error.code === 'OUTCOME_UNKNOWN') {
    return [`The caller gets ${describeReply(reply)}`];
  }
  return [`The caller gets ${reply.error.code}.`, ...describeUndoing(reply.error)];
}

function warnOfGaps(sandbox: Sandbox | undefined, skills: SkillState[]): void {
  for (const kind of ['javascript', 'python'] as const) {
    const gaps = sandbox?.gaps(kind) ?? [];
    const isUsed = skills.some(({ contract }) => contract?.implementation.kind === kind);
    if (!isUsed || gaps.length === 0) continue;
    note(`Without bubblewrap, ${kind} handlers run with no limit on ${gaps.join(', ')}.`, 'yellow');
  }
}
