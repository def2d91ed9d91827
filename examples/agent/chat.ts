// A shop assistant in the terminal. Its settings are in README.md.
import { createInterface } from 'node:readline';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, type ModelMessage, stepCountIs } from 'ai';
import { connect } from 'skillbus';
import { aiSdkTools, askUserWhenStuck } from 'skillbus/ai-sdk';
import { Toolbox } from 'skillbus/tools';

const { MODEL_URL, MODEL_NAME, MODEL_KEY, SHOP_USER = 'customer-1' } = process.env;
if (!MODEL_URL || !MODEL_NAME) {
  console.error('Set MODEL_URL to an OpenAI-compatible endpoint, and MODEL_NAME to a model there.');
  process.exit(2);
}
const provider = createOpenAICompatible({ name: 'model', baseURL: MODEL_URL, apiKey: MODEL_KEY });

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
let lastAnswer: Promise<unknown> = Promise.resolve();

/** One question at a time, as a model may make several calls at once. */
function ask(question: string): Promise<string | undefined> {
  const answer = lastAnswer.then(async () => {
    process.stdout.write(question);
    return (await lines.next()).value as string | undefined;
  });
  lastAnswer = answer;
  return answer;
}

const skillbus = await connect();
const toolbox = new Toolbox(skillbus, {
  mode: 'search',
  user: SHOP_USER,
  confirm: async ({ summary }) =>
    /^y(es)?$/i.test((await ask(`${summary}\nGo ahead? [y/N] `)) ?? ''),
});
const tools = await aiSdkTools(toolbox);
const messages: ModelMessage[] = [];

for (let said = await ask('you> '); said !== undefined; said = await ask('you> ')) {
  messages.push({ role: 'user', content: said });
  const { text, response } = await generateText({
    model: provider(MODEL_NAME),
    system: `You help the customers of a shop.\n${toolbox.instructions}`,
    messages,
    tools,
    prepareStep: askUserWhenStuck,
    stopWhen: stepCountIs(12),
  });
  messages.push(...response.messages);
  console.log(`agent> ${text}`);
}
await skillbus.close();
