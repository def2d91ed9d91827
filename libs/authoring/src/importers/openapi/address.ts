import { childOf, type Json } from '#json';
import { asLine, asList, asObject, asText } from '../loose.js';
import { settingName } from '../names.js';
import type { Context } from './api.js';
import { type Parameter, PATH_PLACEHOLDER } from './parameters.js';

/** The template of an operation's URL. Nothing in a document can name a secret or choose the host. */
export function urlOf(context: Context, parameters: Parameter[]): string {
  // Some documents tell operations on one path apart by a fragment, which is never sent.
  const [path = ''] = context.path.split('#');
  const pieces = path.split(PATH_PLACEHOLDER).map((piece, index) => {
    if (index % 2 === 0) return piece.replace(/[{}\s]|\$$/g, (mark) => encodeURIComponent(mark));
    const parameter = parameters.find(({ place, name }) => place === 'path' && name === piece);
    return parameter ? `${parameter.lead}{${parameter.field}}` : '';
  });
  return baseOf(context) + (path.startsWith('/') ? '' : '/') + pieces.join('');
}

/** The host of an operation, if the document or the importer's user has named it. */
export function hostsOf({ baseUrl, root, pathItem, definition }: Context): string[] {
  const server =
    serverIn(definition.servers) ?? serverIn(pathItem.servers) ?? serverIn(root.servers);
  const host = URL.parse(baseUrl ?? server ?? '')?.host;
  return host ? [host] : [];
}

/** An operator says where the API is, so that one contract serves every environment. */
function baseOf(context: Context): string {
  const { baseUrl, root, pathItem, definition } = context;
  if (baseUrl !== undefined) return baseUrl.replace(/\/$/, '');

  const usual = serverIn(root.servers);
  const server = serverIn(definition.servers) ?? serverIn(pathItem.servers) ?? usual;
  const own =
    server === undefined || server === usual ? '' : server.replace(/^\w+:/, '').slice(0, 60);
  const hint = server === undefined ? '' : `. The document says ${server}`;
  const name = settingName(context.name, own, 'url');
  return context.need({
    kind: 'variable',
    name,
    about: `The API's address, with its base path${hint}`,
  });
}

function serverIn(servers: Json | undefined): string | undefined {
  const { url, variables } = asObject(asList(servers)[0]);
  const address = asLine(url).replace(
    PATH_PLACEHOLDER,
    (written, name: string) => asText(asObject(childOf(variables, name)).default) || written,
  );
  return address.replace(/\/$/, '') || undefined;
}
