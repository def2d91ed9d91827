import { Command } from 'commander';
import { DRAFTS, scoreDraft } from './suite.js';

const { args } = new Command('schemas').argument('[dir]', 'the JSON Schema Test Suite').parse();
const [folder = '../shared/data/json-schema-suite'] = args;

for (const draft of Object.keys(DRAFTS) as (keyof typeof DRAFTS)[]) {
  const scores = scoreDraft(folder, draft);
  console.log(draft);
  for (const [name, { right, refused, wrong }] of Object.entries(scores)) {
    console.log(
      `  ${name}: ${right.length} right, ${refused.length} refused, ${wrong.length} wrong`,
    );
  }
  for (const title of scores.skillbus.refused) console.log(`  refused  ${title}`);
  for (const title of scores.skillbus.wrong) console.log(`  wrong    ${title}`);
}
