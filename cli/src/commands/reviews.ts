import type { Command } from 'commander';
import type { Review } from '#protocol';
import { printChanges } from '../releases/changes.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { indent } from '../terminal/printable.js';
import { withClient } from '../with-client.js';

export function addReviews(program: Command): void {
  const reviews = program
    .command('reviews')
    .description('decide the publications that wait for a second person');
  reviews.command('list', { isDefault: true }).description('list those that wait').action(list);
  reviews.command('show').description('show one, with its files').argument('<id>').action(show);
  reviews
    .command('approve')
    .description("publish someone else's submission (approver)")
    .argument('<id>')
    .action(async (id: string, options: JsonOption) =>
      report(await withClient((client) => client.request('reviews.approve', { id })), options),
    );
  reviews
    .command('reject')
    .description('turn one down (approver), or withdraw your own')
    .argument('<id>')
    .option('--reason <text>', 'for its author')
    .action(async (id: string, { reason, json }: JsonOption & { reason?: string }) => {
      const review = await withClient((client) => client.request('reviews.reject', { id, reason }));
      report(review, { json });
    });
}

async function list({ json }: JsonOption): Promise<void> {
  const reviews: Review[] = [];
  await withClient(async (client) => {
    let after: string | undefined;
    do {
      const page = await client.request('reviews.list', { after });
      reviews.push(...page.reviews);
      after = page.next;
    } while (after);
  });
  if (json) printJson({ reviews });
  else print(reviews.map(lineFor).join('\n') || 'No publication is waiting.');
}

async function show(id: string, options: JsonOption): Promise<void> {
  const review = await withClient((client) => client.request('reviews.get', { id }));
  report(review, options);
  if (options.json) return;
  if (review.goes_live) print('It takes calls as soon as it is approved.');
  if (review.override) print(`Its author says that it is compatible: ${review.override}`);
  if (review.compared) printChanges(review.compared.changes);
  for (const { path, text } of review.files) {
    print(`\n${path}`, 'bold');
    print(indent(text ?? '(binary, or code that stays with the executors)'));
  }
}

function report(review: Review, { json }: JsonOption): void {
  if (json) printJson(review);
  else print(lineFor(review));
}

function lineFor({ id, name, version, submitted_by, state }: Review): string {
  return `${id}  ${name} ${version}, from ${submitted_by.name}: ${state}`;
}
