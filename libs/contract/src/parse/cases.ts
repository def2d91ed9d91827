import type { Json } from '#json';
import type { Contract, Problem } from '../contract.js';
import { refuseViolations } from '../fields/examples.js';
import { MAX_TIMEOUT_MS } from '../fields/value-types.js';
import { MESH_ERROR_CODES } from '../mesh-codes.js';
import { Entry, Problems } from '../reading/entry.js';
import { INEXACT_NUMBER } from '../reading/sidecar.js';
import { HEADER_NAME, SHORT_TEXT } from '../reading/syntax.js';
import {
  checkKeys,
  compact,
  readBoolean,
  readChoice,
  readInteger,
  readList,
  readMap,
  readText,
} from '../reading/values.js';
import { readYaml } from '../reading/yaml.js';
import { compileInput } from '../schema/compile.js';
import { compileNamedFileMapper, namedFile } from '../schema/named-files.js';
import { readFailure, readStepNames, type StepPlace } from './case-steps.js';

/** One case of a file in a skill's `tests/` folder. */
export interface WrittenCase {
  name: string;
  line: number;
  input: Json;
  user?: string;
  /** Present, even if empty, when the case must not reach the network. */
  upstream?: Stub[];
  /** A call that fails before it has any effect, or an approval that is denied. */
  fail?: StepPlace;
  expect: Expectation;
}

export interface Expectation {
  /** Fields that it leaves out may be anything. */
  output?: Json;
  error?: string;
  degraded?: boolean;
  attempts?: number;
  /** In any order. With either list, the reply must be an error, and the other list is empty by default. */
  undone?: string[];
  not_undone?: string[];
}

/** What an upstream does in a test. The first that matches, and is not used up, applies. */
export interface Stub {
  method?: string;
  /** With a query, if some of its parameters must match. */
  path?: string;
  /** Fields that the request's JSON or form must have. */
  sent?: Json;
  times?: number;
  fault?: 'refused' | 'dns';
  delay_ms?: number;
  status: number;
  headers: Record<string, string>;
  body?: Json;
}

const STUB_KEYS = ['request', 'sent', 'times', 'fault', 'delay_ms', 'status', 'headers', 'body'];
const REQUEST = {
  pattern: /^(?:[A-Z]+ )?\/\S*$/,
  cure: 'Write a method and a path, such as GET /orders/1.',
};
const HEADER_VALUE = { pattern: /^[ -~]*$/, cure: 'Write one line of ASCII text.' };

/** Reads a list of cases, or a single one, in YAML or JSON. */
export function parseCases(
  file: string,
  text: string,
  contract: Contract,
): { cases: WrittenCase[]; problems: Problem[] } {
  const problems = new Problems();
  const yaml = readYaml(text, 'The file');
  if (!yaml.ok) {
    for (const { line, message } of yaml.faults) problems.error(file, line, message);
    return { cases: [], problems: problems.sorted() };
  }
  const root = new Entry(yaml.value, yaml.layout, { file, problems });
  for (const path of yaml.inexact) root.nearest(path).refuse(INEXACT_NUMBER);
  for (const { path, message } of yaml.cut) root.nearest(path).warn(message);
  const cases = readList(root, (entry) => readCase(entry, contract));
  return { cases, problems: problems.sorted() };
}

function readCase(entry: Entry, contract: Contract): WrittenCase | undefined {
  if (!checkKeys(entry, ['name', 'input', 'user', 'upstream', 'fail', 'expect'])) return undefined;
  const { value: given = {} } = entry.get('input');
  const input =
    compileNamedFileMapper(contract.input_schema)?.(given, ({ id }) => namedFile(id)) ?? given;
  const expect = readExpectation(entry.get('expect'), contract);
  const checked = compileInput(contract.input_schema)(input);
  if (!checked.ok && expect.error !== 'INVALID_INPUT') {
    refuseViolations(entry.get('input'), checked.violations, 'input');
  }
  const upstream = entry.get('upstream');
  const written = compact({
    name: readText(entry.get('name'), SHORT_TEXT) ?? `${entry.origin.file}:${entry.line}`,
    line: entry.line,
    input,
    user: readText(entry.get('user'), SHORT_TEXT),
    upstream: upstream.value === undefined ? undefined : readList(upstream, readStub),
    fail: readFailure(entry.get('fail'), contract),
    expect,
  });
  return entry.faulty ? undefined : written;
}

function readExpectation(entry: Entry, contract: Contract): Expectation {
  checkKeys(entry, ['output', 'error', 'degraded', 'attempts', 'undone', 'not_undone']);
  const output = entry.get('output').value;
  const error = readChoice(entry.get('error'), [
    ...Object.keys(contract.errors),
    ...MESH_ERROR_CODES,
  ]);
  const ofErrors = ['error', 'undone', 'not_undone'].find((key) => entry.get(key).given);
  if (ofErrors !== undefined && output !== undefined) {
    entry.refuse(`has both \`output\` and \`${ofErrors}\`, and no reply does. Keep one.`);
  }
  return compact({
    output,
    error,
    degraded: readBoolean(entry.get('degraded')),
    attempts: readInteger(entry.get('attempts'), 0, 100),
    undone: readStepNames(entry.get('undone'), contract),
    not_undone: readStepNames(entry.get('not_undone'), contract),
  });
}

function readStub(entry: Entry): Stub {
  checkKeys(entry, STUB_KEYS);
  const fault = readChoice(entry.get('fault'), ['refused', 'dns']);
  if (fault && entry.keys.some((key) => key !== 'fault' && key !== 'times')) {
    entry.get('fault').refuse('strikes before a request is sent. Keep only `times` beside it.');
  }
  const [path, method] = readText(entry.get('request'), REQUEST)?.split(' ').reverse() ?? [];
  const headers = readMap(entry.get('headers'), '{ Retry-After: 1 }', (value, name) => {
    if (!HEADER_NAME.pattern.test(name)) value.refuse(`is not a header name. ${HEADER_NAME.cure}`);
    return readText(value, HEADER_VALUE) ?? '';
  });
  return compact({
    method,
    path,
    sent: entry.get('sent').value,
    times: readInteger(entry.get('times'), 1, 1000),
    fault,
    delay_ms: readInteger(entry.get('delay_ms'), 0, MAX_TIMEOUT_MS),
    status: readInteger(entry.get('status'), 200, 599) ?? 200,
    headers,
    body: entry.get('body').value,
  });
}
