import type { SkillVersion } from '#catalog';
import {
  compileInput,
  compileOutput,
  compileRedactor,
  type Contract,
  outputSchemaInForce,
  parseTemplate,
  templatesOf,
} from '#contract';
import { heldSubject, httpSubject, type RunnableSkill, TRACKS } from '#protocol';

/** A published version, made ready to serve calls. */
export interface Skill extends SkillVersion {
  checkInput: ReturnType<typeof compileInput>;
  checkOutput: ReturnType<typeof compileOutput>;
  redactInput: ReturnType<typeof compileRedactor>;
  redactOutput: ReturnType<typeof compileRedactor>;
  /** What an executor is told of it. */
  runnableJson: string;
  /** Where its executors listen, in the order in which they are asked. */
  subjects: string[];
  /** Whether the contract shows that its result differs from one end user to the next. */
  dependsOnUser: boolean;
}

const prepared = new WeakMap<SkillVersion, Skill>();

/** Schemas are compiled on first use, and dropped with the catalog's entry. */
export function prepare(version: SkillVersion): Skill {
  let skill = prepared.get(version);
  if (!skill) prepared.set(version, (skill = build(version)));
  return skill;
}

function build(version: SkillVersion): Skill {
  const { contract, digest } = version;
  const { name, effect, concurrency, secrets, variables, implementation } = contract;
  return {
    ...version,
    checkInput: compileInput(contract.input_schema),
    checkOutput: compileOutput(outputSchemaInForce(contract)),
    redactInput: compileRedactor(contract.input_schema),
    redactOutput: compileRedactor(contract.output_schema),
    runnableJson: JSON.stringify({
      name,
      version: contract.version,
      digest,
      effect,
      concurrency,
      secrets,
      variables,
      error_codes: Object.keys(contract.errors),
      http: implementation.kind === 'http' ? implementation : undefined,
      mcp: implementation.kind === 'mcp' ? implementation : undefined,
      from_folder: version.from_folder,
    } satisfies RunnableSkill),
    subjects: subjectsOf(version),
    dependsOnUser: contract.requires_user || sendsUserUpstream(contract),
  };
}

/**
 * The stable track comes first, so a canary executor gets only what stable does not hold. An HTTP
 * or MCP skill goes to those that carry its folder before any other, for their settings.
 */
function subjectsOf({ contract, digest, from_folder }: SkillVersion): string[] {
  const holders = TRACKS.map((track) => heldSubject(track, { ...contract, digest }));
  if (!['http', 'mcp'].includes(contract.implementation.kind)) return holders;
  return [...(from_folder ? holders : []), httpSubject(contract.domain)];
}

function sendsUserUpstream({ implementation }: Contract): boolean {
  return templatesOf(implementation)
    .flatMap(parseTemplate)
    .some((part) => part.kind === 'user');
}
