import { setTimeout as sleep } from 'node:timers/promises';
import { descendantsOf, type Files, TestMesh } from '../../support/index.js';
import { skill } from '../../support/skill.js';
import { cpuDuring, median, millisecondsOf, quantile, type Row } from './figures.js';
import { requireSuccess } from './filled-mesh.js';
import type { Options } from './options.js';

/** Long enough to include the executor's rarest check of an idle process. */
const REST_SECONDS = 20;
/** Every fifth skill is in Python. */
const PYTHON_EVERY = 5;

const HANDLERS = {
  TypeScript: { file: 'handler.ts', code: 'export default (input: { text: string }) => input;' },
  Python: { file: 'run.py', code: 'def execute(input: dict) -> dict:\n    return input' },
};

/** Each skill of one domain is called once, so every call has to start a sandboxed process. */
export async function measureHandlers({ handlers }: Options): Promise<Row[]> {
  const skills = Array.from({ length: handlers }, (_, number) => ({
    name: `code_${number}`,
    language: number % PYTHON_EVERY === 1 ? ('Python' as const) : ('TypeScript' as const),
  }));
  const files = Object.assign({}, ...skills.map(folderOf)) as Files;
  const mesh = await TestMesh.start({ skills: files, env: { executor: { SKILLBUS_TRUSTED: '' } } });
  try {
    const before = handlerProcesses(mesh);
    const times = { TypeScript: [] as number[], Python: [] as number[] };
    for (const { name, language } of skills) {
      const call = () => mesh.agent.invoke(name, { text: name }).then(requireSuccess);
      times[language].push(await millisecondsOf(call));
    }
    const [atRest] = await cpuDuring(mesh, ['executor'], () => sleep(REST_SECONDS * 1000));
    return [
      { what: `${handlers} code skills, before any call`, unit: 'processes', value: before },
      { what: '– after a call to each', unit: 'processes', value: handlerProcesses(mesh) },
      { what: '– executor CPU at rest', unit: 'ms/s', value: atRest!.ms / REST_SECONDS },
      ...Object.entries(times).flatMap(([language, samples]) => [
        { what: `Cold call, ${language}`, unit: 'ms', value: median(samples), target: '300 ms' },
        { what: '– 95th percentile', unit: 'ms', value: quantile(samples, 0.95) },
      ]),
    ];
  } finally {
    await mesh.stop();
  }
}

function folderOf({ name, language }: { name: string; language: keyof typeof HANDLERS }): Files {
  const { file, code } = HANDLERS[language];
  const schema = { text: 'string' };
  return {
    ...skill(name, { input_schema: schema, output_schema: schema }),
    [`${name}/v1.0.0/${file}`]: `${code}\n`,
  };
}

function handlerProcesses(mesh: TestMesh): number {
  const below = descendantsOf(mesh.service('executor').pid);
  return below.filter(({ command }) => /node|python|MainThread/i.test(command)).length;
}
