import {
  callStepsOf,
  type AttachmentMapper,
  compileAttachmentMapper,
  compileInput,
  compileInputRedactor,
  compileOmitDefaults,
  compileOutput,
  compileRedactor,
  type Contract,
  effectiveOutputSchema,
  hasSensitiveFields,
  type JsonSchema,
  LongNumbers,
  parseTemplate,
  templatesOf,
  traitsOf,
  upstreamOf,
} from '#contract';
import { stringifyBigJson } from '#json';
import type { SkillVersion } from '#mesh-state';
import { httpSubject, type RunnableSkill, TRACKS, versionSubject } from '#protocol';
import { memoize } from '../memoize.js';
import type { Payload } from '../payload.js';

/** A published version, made ready to serve calls. */
export interface Skill extends SkillVersion {
  checkInput: ReturnType<typeof compileInput>;
  checkOutput: ReturnType<typeof compileOutput>;
  omitDefaults: ReturnType<typeof compileOmitDefaults>;
  redactInput: ReturnType<typeof compileRedactor>;
  redactOutput: ReturnType<typeof compileRedactor>;
  /** The output's schema, if it has `sensitive` fields. */
  sensitiveOutput?: JsonSchema;
  /** Set if the schema has attachments. */
  inputAttachments?: AttachmentMapper;
  outputAttachments?: AttachmentMapper;
  inputNumbers: () => LongNumbers;
  outputNumbers: () => LongNumbers;
  /** The input as its executor gets it. */
  inputJson: (input: Payload) => string;
  /** What an executor is told of it. */
  runnableJson: string;
  /** Where its executors listen, in the order in which they are asked. */
  subjects: string[];
  /** Whether the contract shows that its result differs from one end user to the next. */
  dependsOnUser: boolean;
  /** A pipeline with an undo does too, so that the mesh undoes it even if its router dies. */
  runsAsJob: boolean;
  /** Whether its handler can use `ctx.invoke`. */
  mayInvoke: boolean;
}

/** Schemas are compiled on first use, and dropped with the catalog's entry. */
export const prepare = memoize(build);

function build(version: SkillVersion): Skill {
  const { contract, digest } = version;
  const { name, effect, concurrency, secrets, variables, implementation, output_schema } = contract;
  let omitDefaults: Skill['omitDefaults'] | undefined;
  let inputNumbers: LongNumbers | undefined;
  let outputNumbers: LongNumbers | undefined;
  const sensitiveOutput = hasSensitiveFields(output_schema) ? output_schema : undefined;
  return {
    ...version,
    checkInput: compileInput(contract.input_schema),
    checkOutput: compileOutput(effectiveOutputSchema(contract)),
    omitDefaults: (input) => (omitDefaults ??= compileOmitDefaults(contract.input_schema))(input),
    redactInput: compileInputRedactor(contract.input_schema),
    redactOutput: compileRedactor(output_schema),
    sensitiveOutput,
    inputAttachments: compileAttachmentMapper(contract.input_schema),
    outputAttachments: compileAttachmentMapper(effectiveOutputSchema(contract)),
    inputNumbers: () => (inputNumbers ??= new LongNumbers(contract.input_schema)),
    outputNumbers: () => (outputNumbers ??= new LongNumbers(contract.output_schema)),
    inputJson: inputWriterOf(contract),
    runnableJson: JSON.stringify({
      name,
      version: contract.version,
      digest,
      effect,
      concurrency,
      secrets,
      variables,
      error_codes: Object.keys(contract.errors),
      sensitive_output: sensitiveOutput,
      ...upstreamOf(implementation),
      from_folder: version.from_folder,
    } satisfies RunnableSkill),
    subjects: subjectsOf(version),
    dependsOnUser: contract.requires_user || sendsUserUpstream(contract),
    runsAsJob: contract.mode === 'job' || callStepsOf(contract).some(({ undo }) => undo),
    mayInvoke: traitsOf(contract).hasCode && contract.dependencies.length > 0,
  };
}

/**
 * The stable track comes first, so a canary executor gets only what stable does not hold. An HTTP
 * or MCP skill goes first to the executors that have its folder, as they have its settings.
 */
function subjectsOf({ contract, digest, from_folder }: SkillVersion): string[] {
  const holders = TRACKS.map((track) => versionSubject(track, { ...contract, digest }));
  if (!traitsOf(contract).hasUpstream) return holders;
  return [...(from_folder ? holders : []), httpSubject(contract.domain)];
}

/** An API expects a long integer as a number, whereas a handler gets the string that its contract states. */
function inputWriterOf(contract: Contract): Skill['inputJson'] {
  const numbers = traitsOf(contract).takesBigintsAsNumbers
    ? new LongNumbers(contract.input_schema)
    : undefined;
  if (!numbers?.hasBigints) return (input) => input.json;
  return (input) => stringifyBigJson(numbers.withBigints(input.value));
}

function sendsUserUpstream({ implementation }: Contract): boolean {
  return templatesOf(implementation)
    .flatMap(parseTemplate)
    .some((part) => part.kind === 'user');
}
