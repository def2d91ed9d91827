import { type Options, planOf } from './options.js';
import { median, printCosts, printFigures, printMachine, type Samples } from './report.js';
import { Shared } from './shared.js';
import type { System } from './system.js';
import { type SystemName, SYSTEMS } from './systems.js';
import { type Trial, type TrialName, TRIALS } from './trials.js';

/** Not counted: a process that has been idle needs a moment to regain its pace. */
const LEAD_IN_SECONDS = 0.5;

export async function compare(options: Options): Promise<void> {
  const shared = new Shared(options.brokers);
  try {
    await new Comparison(options, shared).run();
  } finally {
    await shared.stop();
  }
}

class Comparison {
  private readonly systems = new Map<SystemName, System>();
  private readonly results = new Map<TrialName, Samples>();

  constructor(
    private readonly options: Options,
    private readonly shared: Shared,
  ) {}

  async run(): Promise<void> {
    printMachine();
    for (const [name, participants] of planOf(this.options)) {
      const trial = TRIALS[name];
      for (const system of participants) await this.warmUp(system, trial);
      const samples = await this.takeTurns(trial, participants);
      this.results.set(name, samples);
      printFigures(trial, samples);
      if (trial.unit === 'calls/s') printCosts(samples);
    }
    if (this.options.json) console.log(JSON.stringify({ calls_per_second: this.rates() }));
  }

  /** Starts a system before its first trial. */
  private async warmUp(name: SystemName, trial: Trial): Promise<void> {
    if (this.systems.has(name)) return;
    const system = await SYSTEMS[name](this.shared);
    this.systems.set(name, system);
    await system.measure({ ...trial.load(0), seconds: this.options.warmUp });
  }

  /** Each round begins with another system, so that none has the best place. */
  private async takeTurns(trial: Trial, names: SystemName[]): Promise<Samples> {
    const { rounds, seconds } = this.options;
    const samples: Samples = new Map(names.map((name) => [name, []]));
    for (let round = 0; round < Math.min(rounds, trial.maxRounds ?? Infinity); round++) {
      const first = round % names.length;
      for (const name of [...names.slice(first), ...names.slice(0, first)]) {
        const system = this.systems.get(name)!;
        const load = trial.load(this.rateIn('throughput', name) ?? 0);
        await system.measure({ ...load, seconds: LEAD_IN_SECONDS });
        samples.get(name)!.push(await system.measure({ ...load, seconds }));
      }
    }
    return samples;
  }

  private rates(): object {
    const names = [...this.systems.keys()];
    return {
      ...Object.fromEntries(names.map((name) => [name, this.rateIn('throughput', name)])),
      skillbus_large: this.rateIn('large', 'skillbus'),
      nest_large: this.rateIn('large', 'nest'),
    };
  }

  private rateIn(trial: TrialName, system: SystemName): number | undefined {
    const samples = this.results.get(trial)?.get(system);
    return samples && Math.round(median(samples.map(({ perSecond }) => perSecond)));
  }
}
