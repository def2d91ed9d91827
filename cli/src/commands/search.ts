import { Command } from '@commander-js/extra-typings';
import { indent } from '#authoring/text';
import { type RequestOf, SEARCH_LIMITS, type SearchExplanation } from '#protocol';
import { wholeNumber } from '../arguments.js';
import { warnOfEmptyDomains } from '../check-domains.js';
import { type JsonOption, note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

type Options = JsonOption & Omit<RequestOf<'search'>, 'query'>;

const { matches, defaultMatches } = SEARCH_LIMITS;

export const searchCommand = new Command('search')
  .description('find the skills that fit a request')
  .argument('<query...>', 'what the user wants')
  .option('--limit <count>', 'how many skills', wholeNumber(1, matches), defaultMatches)
  .option('--domain <name>', "only this domain's")
  .option('--explain', 'say why each ranked as it did')
  .action(search);

async function search(words: string[], { json, ...options }: Options): Promise<void> {
  const result = await withClient(async (client) => {
    await warnOfEmptyDomains(client, options.domain);
    return client.search(words.join(' '), options);
  });
  if (json) {
    printJson(result);
    return;
  }
  const { decision, matches, degraded } = result;
  const names = (result.options ?? matches.slice(0, 1)).map(({ name }) => name);
  if (decision === 'none') print('none: no skill fits.', 'red');
  else print(`${decision}: ${names.join(' or ')}`, decision === 'match' ? 'green' : 'yellow');
  if (degraded) note(degraded, 'yellow');
  if (matches.length === 0) return;

  const { table } = await import('../terminal/table.js');
  const rows = matches.map(({ name, score, description }) => [name, score.toFixed(2), description]);
  const [heading = '', ...lines] = table([['NAME', 'SCORE', 'DESCRIPTION'], ...rows]);
  print(`\n${heading}`);
  lines.forEach((line, place) => {
    print(line);
    const explanation = matches[place]?.explanation;
    for (const reason of explanation ? reasonsIn(explanation) : []) print(indent(reason), 'dim');
  });
}

function reasonsIn(explanation: SearchExplanation): string[] {
  const { words, semantic, lifted, pushed_down, keyword, yields_to, capped_by } = explanation;
  const found = words.map(({ word, share, fields, parts }) => {
    const only = parts ? `only ${parts.join(', ')} in ` : '';
    return `${word} ${Math.round(share * 100)}% (${only}${fields.join(', ')})`;
  });
  return [
    keyword && `rule ${keyword.rule}: keyword "${keyword.keyword}", priority ${keyword.priority}`,
    yields_to && `rule ${yields_to.rule}: yields to ${yields_to.skill}`,
    capped_by && `shows the lower score of ${capped_by}, which was put ahead of it`,
    found.length > 0 ? `words: ${found.join('; ')}` : undefined,
    semantic === undefined ? undefined : `meaning: ${semantic.toFixed(2)}`,
    lifted && `lifted to ${Math.round(lifted.factor * 100)}% by "${lifted.by}"`,
    pushed_down && `pushed down to ${Math.round(pushed_down.factor * 100)}% by "${pushed_down.by}"`,
  ].filter((reason) => reason !== undefined);
}
