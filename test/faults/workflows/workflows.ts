import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import { eventually, type TestMesh } from '../../support/index.js';
import { pick } from '../callers/load.js';
import { type Check, groupBy, type History } from '../checks.js';
import type { Booking } from './bookings.js';
import { checkWorkflows, stateOf, type Story } from './checks.js';
import type { Plan } from './plans.js';
import { play } from './story.js';

/** With a longer backlog, many workflows would run only after the faults. */
const MOST_UNDER_WAY = 400;
/** If no workflow ends in this time, the rest never will. */
const STALLED_MS = 60_000;

/** The run's workflows. They are started a share at a time, and settled once the faults are over. */
export class Workflows {
  started = 0;
  private ended = 0;
  private readonly stories: Story[];
  /** Each resumes a workflow that waits for the operator. Undefined once the operator has come. */
  private parked?: (() => void)[] = [];
  private readonly givenUp = new AbortController();

  private constructor(
    plans: Plan[],
    private readonly ledger: Booking[],
    private readonly callers: Skillbus[],
    private readonly operator: Skillbus,
  ) {
    this.stories = plans.map((plan) => ({ plan, settlements: [] }));
  }

  static async prepare(mesh: TestMesh, plans: Plan[], ledger: Booking[]): Promise<Workflows> {
    const urls = [mesh.natsUrl, mesh.natsUrl, ...mesh.replicas('gateway').map(({ url }) => url)];
    const callers: Skillbus[] = [];
    for (const url of urls) callers.push(await mesh.clientFor({ unattended: true }, { url }));
    return new Workflows(plans, ledger, callers, mesh.admin);
  }

  get underWay(): number {
    return this.started - this.ended - (this.parked?.length ?? 0);
  }

  /** Starts more of them, evenly over `spreadMs`, until this share of all has been started. */
  async startUpTo(share: number, spreadMs: number): Promise<void> {
    await this.until(() => this.underWay <= MOST_UNDER_WAY);
    const next = this.stories.slice(this.started, Math.round(this.stories.length * share));
    for (const [index, story] of next.entries()) {
      const caller = pick(this.callers, this.started++);
      void sleep((spreadMs * index) / next.length).then(() => this.play(story, caller));
    }
  }

  /** Settles those that wait for an operator, and waits for all to end. */
  async finish(): Promise<void> {
    const { parked = [] } = this;
    this.parked = undefined;
    for (const resume of parked) resume();
    await this.until(() => this.underWay === 0);
    this.givenUp.abort();
    this.summarise();
  }

  check(records: History['records']): Check[] {
    return this.stories.length > 0 ? checkWorkflows(this.stories, this.ledger, records) : [];
  }

  private async play(story: Story, caller: Skillbus): Promise<void> {
    const { operator, ledger } = this;
    const untilSettling = () =>
      new Promise<void>((resume) => (this.parked ? this.parked.push(resume) : resume()));
    await play(story, { caller, operator, ledger, untilSettling, signal: this.givenUp.signal });
    this.ended++;
  }

  /** Gives up if they have stalled, which the checks then report. */
  private async until(isMet: () => boolean): Promise<void> {
    while (!isMet() && !this.givenUp.signal.aborted) {
      const { ended } = this;
      await eventually(() => isMet() || this.ended > ended, { timeoutMs: STALLED_MS }).catch(() =>
        this.givenUp.abort(),
      );
    }
  }

  private summarise(): void {
    const { stories, ledger } = this;
    const undos = ledger.filter(({ action }) => action === 'undo').length;
    console.log(`${stories.length} workflows, ${ledger.length - undos} steps and ${undos} undos:`);
    const endings = groupBy(stories, ({ plan, reply }) => `${plan.skill} ${endingOf(reply)}`);
    for (const ending of [...endings.keys()].sort()) {
      console.log(`  ${ending}: ${endings.get(ending)!.length}`);
    }
    const waited = stories.filter(({ settlements }) => settlements.length > 0);
    console.log(`Waiting for a person after the last fault: ${waited.length}`);
    const reasons = groupBy(waited, ({ settlements }) =>
      settlements[0]!.wait.reason.replace(settlements[0]!.wait.step ?? '', 'STEP'),
    );
    for (const [reason, { length }] of reasons) console.log(`  ${length}: ${reason}`);
  }
}

function endingOf(reply: Story['reply']): string {
  if (!reply) return 'never ended';
  const hasRefusedUndo = !reply.ok && Boolean(reply.error.not_undone?.length);
  return `${stateOf(reply)}${hasRefusedUndo ? ', with a step not undone' : ''}`;
}
