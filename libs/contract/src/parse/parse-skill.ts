import type { Path } from '#json';
import type { Contract, Problem } from '../contract.js';
import type { FindSkill } from '../fields/field.js';
import { KEYS } from '../fields/index.js';
import { IMPLEMENTATION_KEYS, SCHEMA_KEYS } from '../fields/key-groups.js';
import { traitsOf } from '../kinds.js';
import { reasonOf } from '../messages.js';
import { type Entry, type Origin, Problems } from '../reading/entry.js';
import { INEXACT_NUMBER, readSidecar } from '../reading/sidecar.js';
import { compact } from '../reading/values.js';
import type { SkillSource } from '../source.js';
import {
  checkFiles,
  HANDLERS,
  intendedHandler,
  isSkillFile,
  SIDECARS,
  decodeText,
} from './files.js';
import { readContract } from './read-contract.js';
import { readSkillFile, type SkillFile } from './skill-file.js';

export interface ParsedSkill {
  name?: string;
  version?: string;
  /** Present exactly when no problem is an error. */
  contract?: Contract;
  problems: Problem[];
}

type Reading = Omit<ParsedSkill, 'problems'>;

/** As JSON. A contract is stored, and sent to executors, as one message. */
const MAX_CONTRACT_BYTES = 2 * 1024 * 1024;

/** A folder with none of these and no handler is a plain Agent Skills folder. */
const CONTRACT_KEYS = [...IMPLEMENTATION_KEYS, ...SCHEMA_KEYS];

/** A skill with one of these was probably meant to run something. */
const RUNNING_KEYS = [
  ...SCHEMA_KEYS,
  'effect',
  'errors',
  'timeout_ms',
  'retries',
  'secrets',
  'network',
];

/**
 * Reads and checks a skill that may come from anyone. It never throws. With `findSkill`, a pipeline
 * is also checked against the skills that it calls.
 */
export function parseSkill(source: SkillSource, findSkill?: FindSkill): ParsedSkill {
  const problems = new Problems();
  let reading: Reading = {};
  try {
    reading = read(source, problems, findSkill);
  } catch (error) {
    // The parsers that we build on recurse, and overflow the stack on absurd nesting.
    const message = `The skill cannot be read (${reasonOf(error)}). Check its files for very deep nesting.`;
    problems.error('SKILL.md', 1, message);
  }
  const contract = problems.errorCount === 0 ? reading.contract : undefined;
  return compact({ ...reading, contract, problems: problems.sorted() });
}

function read(source: SkillSource, problems: Problems, findSkill?: FindSkill): Reading {
  const main = source.files.find(({ path }) => isSkillFile(path));
  if (!main) {
    problems.error('SKILL.md', 1, 'The folder has no SKILL.md. Add one that describes the skill.');
    return {};
  }
  checkFiles(source, main.path, problems);
  const origin: Origin = { file: main.path, problems };
  const text = decodeText(main, problems);
  const file = text === undefined ? undefined : readSkillFile(text, origin);
  if (!file) return {};

  const { front, body } = file;
  const handlers = HANDLERS.filter(({ entry }) => source.files.some(({ path }) => path === entry));
  origin.tolerant = handlers.length === 0 && !CONTRACT_KEYS.some((key) => front.keys.includes(key));
  reportLosses(file);

  const sidecars = {
    input_schema: keyOrSidecar('input_schema', source, front),
    examples: keyOrSidecar('examples', source, front),
  };
  const contract = readContract({
    folder: source.folder,
    front,
    body,
    sidecars,
    handlers,
    findSkill,
  });
  if (!traitsOf(contract).executable) reportMisnamedHandlers(source, front);
  if (new TextEncoder().encode(JSON.stringify(contract)).length > MAX_CONTRACT_BYTES) {
    front.error('and its sidecars make a contract of over 2 MiB. Shorten them.');
  }
  return { name: contract.name || undefined, version: contract.version || undefined, contract };
}

/** Reports numbers that would lose digits, and texts that YAML has cut short. */
function reportLosses({ front, inexact, cut }: SkillFile): void {
  const isOurs = ([key]: Path): boolean => key !== 'version' && KEYS.has(String(key));
  for (const path of inexact.filter(isOurs)) front.nearest(path).refuse(INEXACT_NUMBER);
  for (const { path, message } of cut) if (isOurs(path)) front.nearest(path).warn(message);
}

function reportMisnamedHandlers({ files }: SkillSource, front: Entry): void {
  const hasSchemaFile = files.some(({ path }) => path === SIDECARS.input_schema);
  if (!hasSchemaFile && !RUNNING_KEYS.some((key) => front.keys.includes(key))) return;
  for (const { path } of files) {
    const meant = intendedHandler(path);
    if (meant === undefined) continue;
    const message = `${path} is not a handler's name, so it would be published as a file and never run. Rename it to ${meant}, or move it into scripts/ if it belongs to the instructions.`;
    front.origin.problems.error(path, 1, message);
  }
}

function keyOrSidecar(key: keyof typeof SIDECARS, source: SkillSource, front: Entry): Entry {
  const entry = front.get(key);
  const sidecar = source.files.find(({ path }) => path === SIDECARS[key]);
  if (!sidecar) return entry;
  if (entry.given) {
    entry.refuse(`is also given by ${sidecar.path}. Keep one of the two.`);
    return entry;
  }
  const text = decodeText(sidecar, front.origin.problems);
  return text === undefined ? entry : readSidecar(text, { ...front.origin, file: sidecar.path });
}
