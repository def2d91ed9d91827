import { MAX_OPENAPI_BYTES, readDocument } from '../document.js';
import {
  draftEach,
  type Import,
  ImportError,
  type ImportOptions,
  type NeededConnection,
  type Setting,
} from '../draft.js';
import { generate } from '../generated-skill.js';
import { filled, asObject, asText } from '../loose.js';
import { settingName, withNames } from '../names.js';
import { References } from '../schema/references.js';
import { Translator } from '../schema/translator.js';
import { nameFromTitle, sourceOf } from './api-name.js';
import type { Api, Operation } from './api.js';
import { blueprintOf, tagsOf } from './operation-skill.js';
import { operationsOf } from './operations.js';
import { NO_AUTH } from './security.js';

export interface OpenApiOptions extends ImportOptions {
  /** Only the operations that have one of these. */
  tags?: string[];
  /** Starts the names of its variables, secrets and permissions. Without it, the title serves. */
  name?: string;
  /** Written into the contracts in place of a variable. */
  baseUrl?: string;
  /** The security scheme to use where there is a choice, or `none`. */
  auth?: string;
  /** The header in which the end user is sent. Each skill then needs one. */
  userHeader?: string;
  /** For OAuth client credentials. */
  audience?: string;
  clientAuth?: string;
  /** The text of another file of the document, by its path from this one's folder. */
  readFile?: (path: string) => string;
}

/** A skill for each operation of an OpenAPI 3 document, in JSON or YAML. */
export function importOpenApi(text: string, options: OpenApiOptions = {}): Import {
  const document = readOpenApi(text, options);
  const { operations, skipped: unreadable } = operationsOf(document);
  const ids = operations.map(({ id }) => id);
  const given = settingName(options.name ?? '');
  const { name: apiName, advice } = given
    ? { name: given }
    : nameFromTitle(document.root, ids, options);
  const { baseUrl, auth, userHeader, audience, clientAuth } = options;
  const oauth = filled({ audience, client_auth: clientAuth });
  const api: Api = { ...document, name: apiName, baseUrl, auth, userHeader, oauth };
  const source = sourceOf(apiName);
  const chosen = withTags(withNames(operations, source, options), options.tags);
  const translators = {
    input: new Translator(api.references, 'input', { bigints: true }),
    output: new Translator(api.references, 'output', { bigints: true }),
  };

  const settings = new Map<string, Setting>();
  const connections: NeededConnection[] = [];
  const { drafts, skipped } = draftEach(chosen, ({ name, ...operation }) => {
    const needed: Setting[] = [];
    const need = (setting: Setting): string => {
      needed.push(setting);
      return setting.kind === 'secret' ? `\${secrets.${setting.name}}` : `\${${setting.name}}`;
    };
    const needConnection = (connection: NeededConnection): void =>
      void connections.push(connection);
    const context = { ...api, ...operation, notes: new Set<string>(), need, needConnection };
    const blueprint = blueprintOf(context, translators);
    const draft = generate({
      ...blueprint,
      name,
      front: { domain: options.domain, ...blueprint.front },
    });
    for (const setting of needed) settings.set(setting.name, setting);
    return draft;
  });
  return {
    source,
    drafts,
    skipped: [...skipped, ...unreadable],
    ids,
    settings: [...settings.values()],
    connections: merged(connections),
    advice,
  };
}

/** The API's one connection needs the hosts and scopes of all its operations. */
function merged(needs: NeededConnection[]): NeededConnection[] | undefined {
  const all = (list: 'hosts' | 'scopes'): string[] => [
    ...new Set(needs.flatMap((each) => each[list])),
  ];
  return needs[0] && [{ ...needs[0], hosts: all('hosts'), scopes: all('scopes') }];
}

function readOpenApi(
  text: string,
  { auth, readFile }: OpenApiOptions,
): Pick<Api, 'root' | 'references'> {
  const root = asObject(readDocument(text, MAX_OPENAPI_BYTES));
  if (root.swagger !== undefined) {
    throw new ImportError(
      'It is Swagger 2.0. Convert it to OpenAPI 3 first, as swagger2openapi does.',
    );
  }
  if (!/^3(\.|$)/.test(asText(root.openapi))) {
    throw new ImportError(
      'It is not an OpenAPI 3 document, which has a key such as "openapi: 3.1.0".',
    );
  }
  const schemes = [...Object.keys(asObject(asObject(root.components).securitySchemes)), NO_AUTH];
  if (auth !== undefined && !schemes.includes(auth)) {
    throw new ImportError(`It has no security scheme ${auth}. Choose from: ${schemes.join(', ')}.`);
  }
  const load = readFile && ((path: string) => readDocument(readFile(path), MAX_OPENAPI_BYTES));
  return { root, references: new References(root, load) };
}

function withTags<Item extends Operation>(operations: Item[], tags: string[] = []): Item[] {
  if (tags.length === 0) return operations;
  const has = ({ definition }: Operation, tag: string): boolean =>
    tagsOf(definition).some((each) => each.toLowerCase() === tag.toLowerCase());
  const unknown = tags.find((tag) => !operations.some((operation) => has(operation, tag)));
  if (unknown !== undefined) {
    const known = new Set(operations.flatMap(({ definition }) => tagsOf(definition)));
    throw new ImportError(
      `No operation has the tag ${unknown}. The tags are: ${[...known].join(', ') || 'none'}.`,
    );
  }
  return operations.filter((operation) => tags.some((tag) => has(operation, tag)));
}
