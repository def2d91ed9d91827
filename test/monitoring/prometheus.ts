import { join } from 'node:path';
import { stringify } from 'yaml';
import { ROOT, TestProcess, writeFiles } from '../support/index.js';

export const ALERTS_FILE = join(ROOT, 'charts/skillbus/files/alerts.yaml');

export type Labels = Record<string, string>;

export interface Sample {
  labels: Labels;
  value: number;
}

interface Rule {
  name: string;
  health: string;
}

interface Series {
  metric: Labels;
  value?: [number, string];
  values?: [number, string][];
}

const LISTENING = /msg="Listening on" address=(127\.0\.0\.1:\d+)/;

/** The `prometheus` on PATH, on loopback, with the shipped alerts. It scrapes every second. */
export class Prometheus {
  private constructor(
    private readonly process: TestProcess,
    private readonly address: string,
  ) {}

  /** Each target is scraped once for each set of labels, as if it belonged to that many meshes. */
  static async start(folder: string, urls: string[], meshes: Labels[]): Promise<Prometheus> {
    const targets = urls.map((url) => new URL(url).host);
    const config = {
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [ALERTS_FILE],
      scrape_configs: meshes.map((labels, index) => ({
        job_name: `mesh-${index}`,
        static_configs: [{ targets, labels }],
      })),
    };
    await writeFiles(folder, { 'prometheus.yml': stringify(config) });
    const process = new TestProcess('prometheus', [
      `--config.file=${join(folder, 'prometheus.yml')}`,
      `--storage.tsdb.path=${join(folder, 'prometheus')}`,
      '--web.listen-address=127.0.0.1:0',
    ]);
    await process.until(() => process.stderr.includes('Server is ready'));
    return new Prometheus(process, await process.until(() => LISTENING.exec(process.stderr)?.[1]));
  }

  async instant(query: string): Promise<Sample[]> {
    const { result } = await this.ask<{ result: Series[] }>('query', { query });
    return result.map(({ metric, value }) => ({ labels: metric, value: Number(value?.[1]) }));
  }

  /** Every point of the last minute. */
  async range(query: string): Promise<Sample[]> {
    const end = Date.now() / 1000;
    const period = { start: String(end - 60), end: String(end), step: '2' };
    const { result } = await this.ask<{ result: Series[] }>('query_range', { query, ...period });
    return result.flatMap(({ metric, values = [] }) =>
      values.map(([, value]) => ({ labels: metric, value: Number(value) })),
    );
  }

  labelValues(series: string, label: string): Promise<string[]> {
    return this.ask(`label/${label}/values`, { 'match[]': series });
  }

  async rules(): Promise<Rule[]> {
    return (await this.ask<{ groups: { rules: Rule[] }[] }>('rules')).groups.flatMap(
      (group) => group.rules,
    );
  }

  async stop(): Promise<void> {
    await this.process.stop('SIGKILL');
  }

  private async ask<Data>(path: string, parameters: Labels = {}): Promise<Data> {
    const query = new URLSearchParams(parameters).toString();
    const response = await fetch(`http://${this.address}/api/v1/${path}?${query}`);
    const { data, error } = (await response.json()) as { data: Data; error?: string };
    if (error) throw new Error(`${error}\n${JSON.stringify(parameters)}`);
    return data;
  }
}

export async function promtool(...args: string[]): Promise<{ code: unknown; output: string }> {
  const run = new TestProcess('promtool', args);
  return { code: (await run.exited).code, output: run.output };
}
