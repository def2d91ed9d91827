import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/index.js';

const FOLDER = join(ROOT, 'charts/skillbus/files/dashboards');

export interface Target {
  expr: string;
  instant?: boolean;
  legendFormat?: string;
}

export interface PanelJson {
  type: string;
  title: string;
  description?: string;
  gridPos: Record<'x' | 'y' | 'w' | 'h', number>;
  targets?: Target[];
}

export interface DashboardJson {
  uid: string;
  panels: PanelJson[];
  templating: { list: { name: string; type: string; query: string }[] };
  annotations?: { list?: { name: string; expr: string; titleFormat: string }[] };
}

/** The dashboards as they are committed, which is what Grafana gets. */
export const DASHBOARDS = readdirSync(FOLDER).map(
  (name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) as DashboardJson,
);

export function queriesOf({
  uid,
  panels,
  annotations,
}: DashboardJson): (Target & { title: string })[] {
  return [
    ...panels.flatMap(({ title, targets = [] }) =>
      targets.map((target) => ({ ...target, title: `${uid}: ${title}` })),
    ),
    ...(annotations?.list ?? []).map(({ name, expr, titleFormat }) => {
      return { expr, legendFormat: titleFormat, title: `${uid}: ${name} annotation` };
    }),
  ];
}

/** Fills in variables as Grafana would, and refuses one that the dashboard does not have. */
export function interpolate(text: string, values: Record<string, string>): string {
  return text.replace(/\$([a-z_]+)/g, (_, name: string) => {
    const value = values[name];
    if (value === undefined) throw new Error(`There is no variable $${name}.`);
    return value;
  });
}
