import type { Attachment, Handler } from 'skillbus';

interface Output {
  file: Attachment;
  rows: number;
}

interface Checkpoint {
  week: number;
  rows: string[];
}

const exportSales: Handler<{ weeks: number }, Output> = async ({ weeks }, ctx) => {
  const { SHOP_URL = '' } = ctx.variables;
  const { SHOP_TOKEN = '' } = ctx.secrets;
  // If an executor died while it ran this job, go on from its last checkpoint.
  const { week: done, rows } = (ctx.resumed as Checkpoint | undefined) ?? { week: 0, rows: [] };

  for (let week = done + 1; week <= weeks; week++) {
    const response = await fetch(`${SHOP_URL}/sales/archive?weeks_ago=${week}`, {
      headers: { Authorization: `Bearer ${SHOP_TOKEN}` },
      signal: ctx.signal,
    });
    if (!response.ok) throw new Error(`The shop answered ${response.status}.`);
    const sales = (await response.json()) as { sku: string; sold: number }[];

    rows.push(...sales.map(({ sku, sold }) => `${week},${sku},${sold}`));
    await ctx.checkpoint({ week, rows });
    ctx.progress(week / weeks, `Week ${week} of ${weeks}`);
  }

  const data = ['weeks_ago,sku,sold', ...rows, ''].join('\n');
  const file = await ctx.attachments.write({ name: 'sales.csv', mediaType: 'text/csv', data });
  return { file, rows: rows.length };
};

export default exportSales;
