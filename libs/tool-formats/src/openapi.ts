import { createHash } from 'node:crypto';
import { type JsonSchema, MESH_ERROR_CODES } from '#contract';
import type { JsonObject } from '#json';
import { HEADERS, httpPathOf, MAX_HEADER_LENGTH, type SkillDescription } from '#protocol';
import { JOB, JOB_OPERATIONS, UNDOING, WAIT_MS } from './openapi-jobs.js';
import { normalize } from './schema/normalize.js';
import { toolDescription } from './tools.js';

const SCHEMAS = '#/components/schemas/';

/** Such a document is often turned into a model's tools, so these are no parameters of it. */
const ABOUT =
  `The agent's host, and never its model, sets the headers ${HEADERS.user} (the end user) and ` +
  `${HEADERS.approvalId} (after APPROVAL_REQUIRED, once a person has agreed).`;

type Path = [string, JsonObject];

const JOB_REFERENCE = { $ref: `${SCHEMAS}Job` };

const META = {
  type: 'object',
  required: ['request_id'],
  properties: {
    request_id: { type: 'string' },
    version: { type: 'string' },
    source: { enum: ['live', 'cache', 'fallback'] },
    degraded: { type: 'boolean', description: 'True when a fallback answered.' },
  },
};

const IDEMPOTENCY_KEY = {
  name: HEADERS.idempotencyKey,
  in: 'header',
  description: 'The same key and input get the first outcome again, for 24 hours.',
  schema: { type: 'string', maxLength: MAX_HEADER_LENGTH },
};

/** An OpenAPI 3.1 document with one operation for each skill, whose schemas lose nothing. */
export function openApiDocument(skills: SkillDescription[], serverUrl?: string): JsonObject {
  const schemas = skills.flatMap(({ name, input_schema, output_schema = {} }) => [
    ...componentsOf(`${name}.input`, input_schema),
    ...componentsOf(`${name}.output`, output_schema),
  ]);
  const hasJobs = skills.some(({ mode }) => mode === 'job');
  return {
    openapi: '3.1.0',
    info: { title: 'Skillbus skills', version: versionOf(skills), description: ABOUT },
    ...(serverUrl !== undefined && { servers: [{ url: serverUrl }] }),
    security: [{ key: [] }],
    paths: Object.fromEntries([
      ...skills.map((skill): Path => [
        httpPathOf(`invoke.${skill.name}`),
        { post: operationOf(skill) },
      ]),
      ...(hasJobs ? JOB_OPERATIONS.map(jobPathOf) : []),
    ]),
    components: {
      securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
      schemas: {
        Meta: META,
        ...(hasJobs && { Job: JOB }),
        MeshErrorCode: { enum: [...MESH_ERROR_CODES] },
        ...Object.fromEntries(schemas),
      },
    },
  };
}

function componentsOf(name: string, schema: JsonSchema): [string, JsonSchema][] {
  const { root, targets } = normalize(schema, `${SCHEMAS}${name}.`);
  const named = [...targets].map(([reference, target]): [string, JsonSchema] => [
    reference.slice(SCHEMAS.length),
    target,
  ]);
  return [[name, root], ...named];
}

function operationOf(skill: SkillDescription): JsonObject {
  const { name, domain, effect, mode, kind, deprecated, errors } = skill;
  const declared = Object.entries(errors).map(([code, { message }]) => ({
    const: code,
    description: message,
  }));
  const error = errorOf({
    code: { anyOf: [...declared, { $ref: `${SCHEMAS}MeshErrorCode` }] },
    ...(kind === 'steps' && UNDOING),
    ...(mode === 'job' && { job: JOB_REFERENCE }),
  });
  return {
    operationId: name,
    description: toolDescription(skill),
    tags: [domain],
    ...(deprecated && { deprecated: true }),
    ...(effect === 'write' && { parameters: [IDEMPOTENCY_KEY] }),
    ...(mode === 'job' && { parameters: [IDEMPOTENCY_KEY, WAIT_MS] }),
    requestBody: { required: true, content: asJson({ $ref: `${SCHEMAS}${name}.input` }) },
    responses: {
      200: {
        description: "The skill's output.",
        content: envelope(true, { output: { $ref: `${SCHEMAS}${name}.output` } }),
      },
      ...(mode === 'job' && {
        409: {
          description: `With the code JOB_RUNNING, the job has started and has no result yet. Give error.job.id to ${httpPathOf('jobs.get')}.`,
          content: envelope(false, { error }),
        },
      }),
      default: { description: 'Why there is none.', content: envelope(false, { error }) },
    },
  };
}

function jobPathOf({ address, request, ...about }: (typeof JOB_OPERATIONS)[number]): Path {
  const error = errorOf({ code: { $ref: `${SCHEMAS}MeshErrorCode` } });
  const post = {
    ...about,
    requestBody: { required: true, content: asJson(request) },
    responses: {
      200: { description: 'The job.', content: envelope(true, { output: JOB_REFERENCE }) },
      default: { description: 'Why there is none.', content: envelope(false, { error }) },
    },
  };
  return [httpPathOf(address), { post }];
}

function errorOf(fields: JsonObject): JsonObject {
  return {
    type: 'object',
    required: ['code', 'message', 'retryable'],
    properties: { ...fields, message: { type: 'string' }, retryable: { type: 'boolean' } },
  };
}

function envelope(ok: boolean, fields: JsonObject): JsonObject {
  const properties = { ok: { const: ok }, ...fields, meta: { $ref: `${SCHEMAS}Meta` } };
  return asJson({ type: 'object', required: Object.keys(properties), properties });
}

function asJson(schema: JsonObject): JsonObject {
  return { 'application/json': { schema } };
}

function versionOf(skills: SkillDescription[]): string {
  const fingerprints = skills.map(({ fingerprint }) => fingerprint).join();
  return createHash('sha256').update(fingerprints).digest('hex').slice(0, 16);
}
