import type { Files } from '../support/index.js';
import { skill } from '../support/skill.js';

export const LANGUAGES = ['javascript', 'python', 'asyncio'] as const;

type Sources = Record<(typeof LANGUAGES)[number], string>;

/** `visit` returns when the test's upstream answers, which it may hold back. */
const JAVASCRIPT = `const visit = (ctx, path) => fetch(ctx.variables.UPSTREAM + path, { signal: ctx.signal });
const aborted = ({ signal }) => signal.aborted || new Promise((resolve) => (signal.onabort = resolve));
`;
const PYTHON = `import asyncio
from urllib.request import urlopen

def visit(ctx, path):
    urlopen(ctx.variables["UPSTREAM"] + path).read()

`;

/** Books twice, with a checkpoint between, and then waits at /hold. */
const TRIP: Sources = {
  javascript: `async ({ id }, ctx) => {
    const first = ctx.resumed ?? (await ctx.invoke('book', { what: id + '-flight' }));
    await ctx.checkpoint(first);
    const second = await ctx.invoke('book', { what: id + '-hotel' });
    for (let step = 1; step <= 5000; step++) ctx.progress(step / 10000, 'Step ' + step);
    await visit(ctx, '/hold/' + id);
    return { booked: [first.booked, second.booked], resumed: ctx.resumed !== undefined };
  }`,
  python: `def execute(input, ctx):
    first = ctx.resumed or ctx.invoke("book", {"what": input["id"] + "-flight"})
    ctx.checkpoint(first)
    second = ctx.invoke("book", {"what": input["id"] + "-hotel"})
    for step in range(1, 5001):
        ctx.progress(step / 10000, f"Step {step}")
    visit(ctx, "/hold/" + input["id"])
    return {"booked": [first["booked"], second["booked"]], "resumed": ctx.resumed is not None}`,
  asyncio: `async def execute(input, ctx):
    first = ctx.resumed or await ctx.invoke("book", {"what": input["id"] + "-flight"})
    await ctx.checkpoint(first)
    second = await ctx.invoke("book", {"what": input["id"] + "-hotel"})
    for step in range(1, 5001):
        ctx.progress(step / 10000, f"Step {step}")
    await asyncio.to_thread(visit, ctx, "/hold/" + input["id"])
    return {"booked": [first["booked"], second["booked"]], "resumed": ctx.resumed is not None}`,
};

/** Once it is cancelled, it returns, throws or loops, as its input says. */
const STOPPABLE: Omit<Sources, 'asyncio'> = {
  javascript: `async ({ then }, ctx) => {
    ctx.progress(0.1);
    while (then === 'loop');
    await aborted(ctx);
    if (then === 'throw') throw ctx.signal.reason;
    return 'partial';
  }`,
  python: `def execute(input, ctx):
    ctx.progress(0.1)
    while input["then"] == "loop":
        pass
    ctx.signal.wait()
    if input["then"] == "throw":
        raise RuntimeError("stopped")
    return "partial"`,
};

/** An ordinary call, which gives the errors that `ctx` throws at it. */
const PROBE: Omit<Sources, 'asyncio'> = {
  javascript: `async ({ what, passOn }, ctx) => {
    ctx.progress(0.5, 'ignored');
    await ctx.checkpoint('ignored');
    if (passOn) return ctx.invoke('book', { what });
    const errorOf = (work) => work.catch(({ code, retryable }) => [code, retryable]);
    return Promise.all([
      ctx.invoke('book', { what }),
      ctx.invoke('book', { what: ctx.secrets.TOKEN }),
      ctx.invoke('charge', { id: 'undeclared' }),
      ctx.checkpoint(NaN),
      ctx.checkpoint('x'.repeat(300_000)),
    ].map(errorOf));
  }`,
  python: `def error_of(work, *arguments):
    try:
        return work(*arguments)
    except Exception as error:
        return [error.code, error.retryable]

def execute(input, ctx):
    ctx.progress(0.5, "ignored")
    ctx.checkpoint("ignored")
    if input.get("passOn"):
        return ctx.invoke("book", {"what": input["what"]})
    return [
        error_of(ctx.invoke, "book", {"what": input["what"]}),
        error_of(ctx.invoke, "book", {"what": ctx.secrets["TOKEN"]}),
        error_of(ctx.invoke, "charge", {"id": "undeclared"}),
        error_of(ctx.checkpoint, float("nan")),
        error_of(ctx.checkpoint, "x" * 300_000),
    ]`,
};

const ANY_INPUT = { input_schema: { type: 'object', additionalProperties: true } };
const REACHES_UPSTREAM = { ...ANY_INPUT, variables: ['UPSTREAM'], network: ['127.0.0.1'] };
const SOLD_OUT = { errors: { SOLD_OUT: 'Nothing is left.' } };

/** One skill for each language, named `name_language`. */
function inEachLanguage(name: string, keys: object, sources: Partial<Sources>): Files {
  const folders = Object.entries(sources).map(([language, source]) => {
    const fullName = `${name}_${language}`;
    const [file, text] =
      language === 'javascript'
        ? ['handler.js', `${JAVASCRIPT}export default ${source};\n`]
        : ['run.py', `${PYTHON}${source}\n`];
    const contract = skill(fullName, { ...REACHES_UPSTREAM, ...keys });
    return { ...contract, [`${fullName}/v1.0.0/${file}`]: text };
  });
  return Object.assign({}, ...folders) as Files;
}

function mcpSkill(name: string, tool: string, keys: object): Files {
  const mcp = { url: '${STUDIO}', tool };
  return skill(name, { ...ANY_INPUT, variables: ['STUDIO'], mcp, ...keys });
}

const WRITE = { effect: 'write' };
const JOB = { mode: 'job' };
const BOOKS = { ...WRITE, dependencies: ['book'] };

export const SKILLS: Files = {
  ...skill(
    'book',
    { ...REACHES_UPSTREAM, ...WRITE, ...SOLD_OUT, domain: 'bookings' },
    `async ({ what }, { variables }) => {
      if (what === 'moon') fail('SOLD_OUT');
      await fetch(variables.UPSTREAM + '/book/' + what);
      return { booked: what };
    }`,
  ),
  ...skill(
    'charge',
    { ...REACHES_UPSTREAM, ...WRITE, ...JOB },
    `async ({ id }, { variables }) => (await fetch(variables.UPSTREAM + '/hold/' + id)).status`,
  ),
  ...inEachLanguage('trip', { ...BOOKS, ...JOB, idempotent: true }, TRIP),
  ...inEachLanguage('stoppable', JOB, STOPPABLE),
  ...inEachLanguage('probe', { ...BOOKS, ...SOLD_OUT, secrets: ['TOKEN'] }, PROBE),
  ...mcpSkill('render', 'render', { ...WRITE, ...JOB }),
  ...mcpSkill('render_now', 'render', {}),
  ...mcpSkill('crawl', 'crawl', JOB),
};
