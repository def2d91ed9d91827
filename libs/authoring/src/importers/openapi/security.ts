import { childOf, type JsonObject, stringsIn } from '#json';
import { TOKEN_HEADER } from '../draft.js';
import { asLine, asList, asObject, asText } from '../loose.js';
import { settingName } from '../names.js';
import { hostsOf } from './address.js';
import type { Context } from './api.js';

export const NO_AUTH = 'none';

const MAX_CONNECTION_NAME = 64;

/** The contract's `connection`, and keys of its `http:` block. */
export interface Credentials {
  connection?: string;
  headers: Record<string, string>;
  query: Record<string, string>;
  oauth?: JsonObject;
  basic_auth?: JsonObject;
}

interface Scheme {
  name: string;
  kind: 'key' | 'bearer' | 'client' | 'basic' | 'connection' | 'user' | 'other';
  definition: JsonObject;
  scopes: string[];
}

/** Those that need least of an operator come first. */
const PREFERENCE: Scheme['kind'][] = [
  'key',
  'bearer',
  'client',
  'basic',
  'connection',
  'user',
  'other',
];

export function credentialsOf(context: Context): Credentials {
  const credentials: Credentials = { headers: {}, query: {} };
  for (const scheme of chooseSchemes(context)) add(scheme, credentials, context);
  if (context.userHeader !== undefined) credentials.headers[context.userHeader] = '${user}';
  return credentials;
}

/** An operation lists alternatives, each of which is some schemes together. */
function chooseSchemes(context: Context): Scheme[] {
  const { definition, root, auth, notes } = context;
  const alternatives = asList(definition.security ?? root.security).map((requirement) =>
    Object.entries(asObject(requirement)).map(([name, scopes]) =>
      schemeOf(name, stringsIn(scopes), context),
    ),
  );
  const offered = alternatives.filter((schemes) => schemes.length > 0);
  if (auth === NO_AUTH || offered.length === 0) return [];

  const cost = (schemes: Scheme[]): number =>
    schemes.reduce((worst, { kind }) => Math.max(worst, PREFERENCE.indexOf(kind)), 0);
  const asked = offered.find((schemes) => schemes.some(({ name }) => name === auth));
  const chosen = asked ?? offered.toSorted((a, b) => cost(a) - cost(b))[0] ?? [];
  const unusable = chosen.find(({ kind }) => kind === 'other');
  const isOptional = offered.length < alternatives.length;
  if (unusable) {
    notes.add(
      `It sends no credentials, as the security scheme ${unusable.name} is undefined, or of a kind that a skill cannot use.`,
    );
    return [];
  }
  if (isOptional && !asked) notes.add('Credentials are optional. "--auth none" leaves them out.');
  return chosen;
}

function schemeOf(name: string, scopes: string[], { root, references }: Context): Scheme {
  const definition = references.follow(childOf(asObject(root.components).securitySchemes, name));
  return { name, scopes, definition, kind: kindOf(definition) };
}

function kindOf({ type, scheme, flows, name, in: place }: JsonObject): Scheme['kind'] {
  const isPlaced = ['header', 'query', 'cookie'].includes(asText(place));
  if (type === 'apiKey') return isPlaced && /^[^\s{}]+$/.test(asText(name)) ? 'key' : 'other';
  if (type === 'oauth2') {
    const { clientCredentials, authorizationCode } = asObject(flows);
    if (clientCredentials) return 'client';
    return authorizationCode ? 'connection' : 'user';
  }
  if (type === 'openIdConnect') return 'user';
  const word = asText(scheme).toLowerCase();
  if (type !== 'http') return 'other';
  if (word === 'basic') return 'basic';
  return word === 'bearer' || word === 'token' ? 'bearer' : 'other';
}

function add(
  { name, kind, definition, scopes }: Scheme,
  credentials: Credentials,
  context: Context,
): void {
  const setting = (of: 'secret' | 'variable', suffix: string, about: string): string =>
    context.need({ kind: of, name: settingName(context.name, suffix), about });
  const { headers, query } = credentials;
  const usable = scopes.filter((each) => /^[^\s{}]+$/.test(each));

  if (kind === 'key') {
    const [place, key] = [asText(definition.in), asText(definition.name)];
    const secret = setting('secret', name, `The whole value of the ${place} parameter ${key}`);
    if (place === 'cookie')
      headers.Cookie = [headers.Cookie ?? [], `${key}=${secret}`].flat().join('; ');
    else (place === 'query' ? query : headers)[key] = secret;
  } else if (kind === 'basic') {
    // A secret is masked in outputs, where an account's name often belongs.
    credentials.basic_auth = {
      username: setting('variable', 'username', 'The user name for HTTP Basic authentication'),
      password: setting('secret', 'password', 'The password for HTTP Basic authentication'),
    };
  } else if (kind === 'client') {
    const { tokenUrl } = asObject(asObject(definition.flows).clientCredentials);
    const scope = usable.join(' ');
    credentials.oauth = {
      token_url: setting(
        'variable',
        'token url',
        `Where OAuth tokens come from. The document says ${asLine(tokenUrl)}`,
      ),
      client_id: setting('variable', 'client id', 'The OAuth client'),
      client_secret: setting('secret', 'client secret', "The OAuth client's secret"),
      ...(scope !== '' && { scope }),
      ...context.oauth,
    };
  } else if (kind === 'connection') {
    const { authorizationUrl, tokenUrl } = asObject(asObject(definition.flows).authorizationCode);
    credentials.connection = context.name.toLowerCase().slice(0, MAX_CONNECTION_NAME);
    Object.assign(headers, TOKEN_HEADER);
    context.needConnection({
      name: credentials.connection,
      authorize_url: URL.parse(asText(authorizationUrl))?.href,
      token_url: URL.parse(asText(tokenUrl))?.href,
      hosts: hostsOf(context),
      scopes: usable,
    });
  } else {
    if (kind === 'user') {
      context.notes.add(
        `${name} has no authorization code flow to make a connection of, so it needs an access token that you obtain and renew.`,
      );
    }
    const word = asText(definition.scheme).toLowerCase() === 'token' ? 'Token' : 'Bearer';
    headers.Authorization = `${word} ${setting('secret', name, `The token, without the word ${word}`)}`;
  }
}
