import { Command } from '@commander-js/extra-typings';
import type { Review } from '#protocol';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { ask, askAllPages } from '../with-client.js';

export const reviewsCommand = new Command('reviews').description(
  'decide the publications that wait for a second person',
);

reviewsCommand
  .command('list', { isDefault: true })
  .description('list those that wait')
  .option('--mine', 'list your own submissions, with their decisions')
  .action(list);

reviewsCommand
  .command('show')
  .description('show what one changes, file by file')
  .argument('<id>')
  .action(show);

reviewsCommand
  .command('approve')
  .description("publish someone else's submission (approver)")
  .argument('<id>')
  .action(async (id: string, options: JsonOption) =>
    report(await ask('reviews.approve', { id }), options),
  );

reviewsCommand
  .command('reject')
  .description('turn one down (approver), or withdraw your own')
  .argument('<id>')
  .option('--reason <text>', 'for its author')
  .action(async (id: string, { reason, json }: JsonOption & { reason?: string }) => {
    report(await ask('reviews.reject', { id, reason }), { json });
  });

async function list({ json, mine }: JsonOption & { mine?: boolean }): Promise<void> {
  const reviews = (await askAllPages('reviews.list', { mine })).flatMap((page) => page.reviews);
  const none = mine ? 'You have submitted nothing.' : 'No publication is waiting.';
  if (json) printJson({ reviews });
  else print(reviews.map(lineFor).join('\n') || none);
}

async function show(id: string, options: JsonOption): Promise<void> {
  const review = await ask('reviews.get', { id });
  report(review, options);
  if (options.json) return;
  const { printReview } = await import('../releases/review.js');
  printReview(review);
}

function report(review: Review, { json }: JsonOption): void {
  if (json) printJson(review);
  else print(lineFor(review));
}

function lineFor({ id, name, version, submitted_by, state, decided_by, reason }: Review): string {
  const decision = `${state}${decided_by ? ` by ${decided_by.name}` : ''}`;
  const line = `${id}  ${name} ${version}, from ${submitted_by.name}: ${decision}`;
  return reason ? `${line}: ${reason}` : line;
}
