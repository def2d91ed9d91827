import type { Contract } from '#contract';

const WINDOW_MS = 100;
/** A batch goes to one executor, so it holds no more than all of them get through in this time. */
const WORK_MS = 10;
/** Nor does it take more of that executor's slots than this. */
const SHARE_OF_SLOTS = 0.5;

/** How many of a skill's runs may travel together. Unless it is both busy and quick, that is one. */
export class BatchSize {
  private readonly largest: number;
  private windowEnds = 0;
  private inWindow = 0;
  private inLastWindow = 0;

  constructor({ concurrency }: Pick<Contract, 'concurrency'>) {
    this.largest = Math.floor(concurrency.limit * SHARE_OF_SLOTS);
  }

  get current(): number {
    this.turnWindow();
    const byPace = Math.floor((this.inLastWindow * WORK_MS) / WINDOW_MS);
    return Math.max(1, Math.min(byPace, this.largest));
  }

  countAnswer(): void {
    this.turnWindow();
    this.inWindow++;
  }

  private turnWindow(): void {
    const now = Date.now();
    if (now < this.windowEnds) return;
    this.inLastWindow = now < this.windowEnds + WINDOW_MS ? this.inWindow : 0;
    this.inWindow = 0;
    this.windowEnds = now + WINDOW_MS;
  }
}
