import { stringify } from 'yaml';
import type { JsonObject } from '#json';
import type { Kind } from './kinds.js';

interface Template {
  /** SKILL.md from its description on. */
  contract: string;
  code?: Record<string, string>;
  exampleInput: JsonObject;
}

const GREETING = {
  exampleInput: { name: 'Ada' },
  contract: `description: Greet someone by name.
effect: read # or write, if it changes anything
input_schema:
  name: { type: string, minLength: 1, description: Who to greet. }
output_schema:
  greeting: string
# The handler runs in a sandbox, and reaches only the hosts that you list:
# network: [api.example.com]
examples:
  - { say: Say hello to Ada., input: { name: Ada } }
---

Tell the model when to use this skill, and what to do with its answer.
`,
};

const TYPESCRIPT = `import type { HandlerContext } from 'skillbus';

interface Input {
  name: string;
}

interface Output {
  greeting: string;
}

export default async function greet(input: Input, ctx: HandlerContext): Promise<Output> {
  ctx.log('Greeting', input.name);
  return { greeting: \`Hello, \${input.name}!\` };
}
`;

const JAVASCRIPT = `/** @type {import('skillbus').Handler<{ name: string }, { greeting: string }>} */
export default async function greet(input, ctx) {
  ctx.log('Greeting', input.name);
  return { greeting: \`Hello, \${input.name}!\` };
}
`;

const PYTHON = `def execute(input: dict[str, str]) -> dict[str, str]:
    return {"greeting": f"Hello, {input['name']}!"}
`;

const JOB = `description: Count up to a number, slowly.
effect: read # or write, if it changes anything
mode: job # callers can follow it and cancel it
timeout_ms: 1h # for the whole job, up to 30d
input_schema:
  to: { type: integer, minimum: 1, maximum: 20, description: Where to stop. }
output_schema:
  counted: integer
examples:
  - { say: Count to ten., input: { to: 10 } }
---

Tell the model when to use this skill, and what to do with its answer.
`;

const JOB_HANDLER = `import { setTimeout as sleep } from 'node:timers/promises';
import type { Handler } from 'skillbus';

const count: Handler<{ to: number }, { counted: number }> = async ({ to }, ctx) => {
  // After its executor has died, a read runs again with its last checkpoint.
  let counted = (ctx.resumed as number | undefined) ?? 0;
  while (counted < to) {
    await sleep(250, undefined, { signal: ctx.signal }); // Your work goes here.
    await ctx.checkpoint(++counted);
    ctx.progress(counted / to, \`Counted to \${counted}\`);
  }
  return { counted };
};

export default count;
`;

const HTTP = `description: Check whether the service is up.
effect: read # or write, if it changes anything
input_schema: {}
output_schema:
  alive: boolean
# "skillbus dev" sets MESH_URL to its own address. For your own API, use \${API_URL}
# and put SKILLBUS_VAR_API_URL=https://… in a .env file in the folder that you serve.
variables: [MESH_URL]
http:
  method: GET
  url: \${MESH_URL}/healthz
examples:
  - { say: Is the service up?, input: {} }
---

Tell the model when to use this skill, and what to do with its answer.
`;

const INSTRUCTIONS = `description: How to greet a customer. Use it at the start of a conversation.
---

Calling this skill returns the text below the front matter. Replace it with your own steps.

1. Greet the customer by name.
2. Ask what you can help with.
`;

const TEMPLATES: Record<Kind, Template> = {
  typescript: { ...GREETING, code: { 'handler.ts': TYPESCRIPT } },
  javascript: { ...GREETING, code: { 'handler.mjs': JAVASCRIPT } },
  python: { ...GREETING, code: { 'run.py': PYTHON } },
  job: { contract: JOB, code: { 'handler.ts': JOB_HANDLER }, exampleInput: { to: 10 } },
  http: { contract: HTTP, exampleInput: {} },
  instructions: { contract: INSTRUCTIONS, exampleInput: {} },
};

export interface Scaffold {
  files: Record<string, string>;
  exampleInput: JsonObject;
}

export function scaffold(kind: Kind, name: string, domain: string): Scaffold {
  const { contract, code, exampleInput } = TEMPLATES[kind];
  const identity = stringify({ name, version: '0.1.0', domain });
  const permissions = `permissions: [${domain}:${name}] # a key needs this to call it\n`;
  return {
    files: { 'SKILL.md': `---\n${identity}${permissions}${contract}`, ...code },
    exampleInput,
  };
}
