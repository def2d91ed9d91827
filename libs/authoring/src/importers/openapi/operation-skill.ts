import { compileInput, shorten } from '#contract';
import { childOf, type Json, type JsonObject, stringsIn } from '#json';
import { ImportError } from '../draft.js';
import type { Blueprint } from '../generated-skill.js';
import { filled, asLine, asList, asObject, asText } from '../loose.js';
import { settingName } from '../names.js';
import type { Translation } from '../schema/bundle.js';
import type { Side } from '../schema/keywords.js';
import type { Translator } from '../schema/translator.js';
import { describedBy } from '../skill-text.js';
import { urlOf } from './address.js';
import type { Context } from './api.js';
import { declaredParameters, keyOf, type Parameter, parametersOf } from './parameters.js';
import { type RequestBody, requestBodyOf } from './request-body.js';
import { errorsOf, outputOf } from './responses.js';
import { type Credentials, credentialsOf, NO_AUTH } from './security.js';

const READS = ['GET', 'HEAD'];
const WRITES = ['POST', 'PUT', 'PATCH', 'DELETE'];
const MAX_TAG_LENGTH = 256;

export function blueprintOf(
  context: Context,
  translators: Record<Side, Translator>,
): Omit<Blueprint, 'name'> {
  const { id, method, definition, notes } = context;
  const isRead = READS.includes(method);
  if (!isRead && !WRITES.includes(method))
    throw new ImportError(`A skill cannot send the method ${method}.`);
  if (Object.keys(asObject(definition.callbacks)).length > 0) {
    notes.add('Its callbacks are left out, as they are calls that the API makes.');
  }

  const body = requestBodyOf(context);
  const credentials = credentialsOf(context);
  const declared = withoutCredentials(declaredParameters(context), credentials, context);
  const parameters = parametersOf(declared, Object.keys(body?.properties ?? {}), context);
  const output = outputOf(context);
  const { errors, statuses } = errorsOf(context, isRead);

  const templatesIn = (place: Parameter['place']): JsonObject =>
    byParameter(
      parameters.filter((each) => each.place === place),
      ({ name, field }) => [name, `{${field}}`],
    );
  const usualSend = isRead || method === 'DELETE' ? 'query' : 'json';
  const send = body?.send ?? 'query';
  const http = filled({
    method,
    url: urlOf(context, parameters),
    query: { ...templatesIn('query'), ...credentials.query },
    headers: filled({
      ...templatesIn('header'),
      Accept: output.accept,
      'Content-Type': body?.contentType,
      ...credentials.headers,
    }),
    basic_auth: credentials.basic_auth,
    oauth: credentials.oauth,
    send: send === usualSend ? undefined : send,
    body: body?.template,
    styles: { ...byParameter(parameters, ({ field, style }) => [field, style]), ...body?.styles },
    receive: output.receive,
    errors: statuses,
  });

  const effect = isRead ? 'read' : 'write';
  const { description, body: instructions } = describe(context);
  return {
    id,
    permission: `${context.name.toLowerCase()}:${effect}`,
    front: {
      description,
      effect,
      requires_user: context.userHeader === undefined ? undefined : true,
      connection: credentials.connection,
      status: definition.deprecated === true ? 'deprecated' : undefined,
      tags: tagsOf(definition).map((tag) => shorten(tag, MAX_TAG_LENGTH)),
      http,
      errors,
    },
    body: instructions,
    input: withDefaults(translators.input.translate(inputSchema(parameters, body)), parameters),
    output: output.schema === undefined ? undefined : translators.output.translate(output.schema),
    example: exampleInput(parameters, body),
    notes,
  };
}

export function tagsOf(definition: JsonObject): string[] {
  return stringsIn(asList(definition.tags)).map(asLine).filter(Boolean);
}

/** A credential that a document also lists as a parameter is never the caller's to give. */
function withoutCredentials(
  declared: JsonObject[],
  credentials: Credentials,
  context: Context,
): JsonObject[] {
  const keyOfDeclared = (written: JsonObject): string =>
    keyOf(asText(written.in), asText(written.name));
  const authorization = keyOf('header', 'Authorization');
  const supplied = [
    ...Object.keys(credentials.headers).map((name) => keyOf('header', name)),
    ...Object.keys(credentials.query).map((name) => keyOf('query', name)),
    ...((credentials.oauth ?? credentials.basic_auth) ? [authorization] : []),
  ];
  const isAsked = declared.some((written) => keyOfDeclared(written) === authorization);
  if (isAsked && !supplied.includes(authorization) && context.auth !== NO_AUTH) {
    const name = settingName(context.name, 'authorization');
    const about = 'The whole value of the header Authorization';
    credentials.headers.Authorization = context.need({ kind: 'secret', name, about });
  }
  return declared.filter(
    (written) => ![authorization, ...supplied].includes(keyOfDeclared(written)),
  );
}

function inputSchema(parameters: Parameter[], body: RequestBody | undefined): JsonObject {
  const required = parameters.filter((each) => each.required).map(({ field }) => field);
  return {
    type: 'object',
    properties: {
      ...byParameter(parameters, ({ field, schema }) => [field, schema]),
      ...body?.properties,
    },
    required: [...required, ...(body?.required ?? [])],
    additionalProperties: body?.additionalProperties ?? false,
  };
}

/** A required parameter becomes optional if it has a default that fits, which the mesh then sends. */
function withDefaults(input: Translation, parameters: Parameter[]): Translation {
  const schema = asObject(input.schema);
  const properties = { ...asObject(schema.properties) };
  let required = stringsIn(schema.required);
  for (const { field, default: value } of parameters) {
    const own = asObject(childOf(properties, field));
    // A schema with a reference cannot be checked apart from the whole.
    if (value === undefined || JSON.stringify(own).includes('"$ref"')) continue;
    if (!compileInput(own)(value).ok) continue;
    properties[field] = { ...own, default: value };
    required = required.filter((name) => name !== field);
  }
  return { ...input, schema: filled({ ...schema, properties, required }) };
}

function exampleInput(
  parameters: Parameter[],
  body: RequestBody | undefined,
): JsonObject | undefined {
  const needed = parameters.filter(({ required }) => required);
  const example = {
    ...byParameter(needed, (each) => [each.field, each.example]),
    ...body?.example,
  };
  const lacksBody = body !== undefined && Object.keys(body.example).length === 0;
  return lacksBody || needed.some((each) => each.example === undefined) ? undefined : example;
}

function describe({ definition, pathItem, method, path }: Context): {
  description: string;
  body: string;
} {
  const summary = asLine(definition.summary);
  const details = asText(definition.description);
  const lead =
    summary === '' || details.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ''))
      ? ''
      : summary;
  const text = lead && details ? `${lead.replace(/[^.!?。]$/, '$&.')} ${details}` : lead || details;
  return describedBy(text || asText(pathItem.summary) || asText(`${method} ${path}`));
}

function byParameter(
  parameters: Parameter[],
  entryOf: (parameter: Parameter) => [string, Json | undefined],
): JsonObject {
  return Object.fromEntries(
    parameters.map(entryOf).filter(([, value]) => value !== undefined),
  ) as JsonObject;
}
