import { createHash, randomBytes } from 'node:crypto';
import { Visitor } from './visitor.js';

export const REDIRECT_URI = 'http://127.0.0.1:1/callback';

export interface Tokens {
  access_token: string;
  refresh_token: string;
  expires_in: number;
  error?: string;
  error_description?: string;
}

export interface Landing {
  url: URL;
  status: number;
  text: string;
}

/** Follows redirects as a browser does, and stops short of the client's own address. */
export async function browse(
  visitor: Visitor,
  start: string | URL,
  form?: object,
): Promise<Landing> {
  let url = new URL(start, visitor.gateway);
  let init: RequestInit | undefined = form && {
    method: 'POST',
    body: new URLSearchParams({ ...form }),
  };
  for (;;) {
    const response = await visitor.fetch(url.href, init);
    const [location, text] = [response.headers.get('location'), await response.text()];
    if (!location) return { url, status: response.status, text };
    [url, init] = [new URL(location, url), undefined];
    if (url.pathname === '/callback') return { url, status: response.status, text };
  }
}

/** An OAuth client whose every step a test can take, repeat or get wrong. */
export class OAuthClient {
  private readonly verifier = randomBytes(32).toString('base64url');

  constructor(
    readonly gateway: string,
    readonly id: string,
  ) {}

  static async register(gateway: string, name = 'Test client'): Promise<OAuthClient> {
    const metadata = { client_name: name, token_endpoint_auth_method: 'none' };
    const answer = await register(gateway, { ...metadata, redirect_uris: [REDIRECT_URI] });
    return new OAuthClient(gateway, ((await answer.json()) as { client_id: string }).client_id);
  }

  /** An empty value leaves a parameter out. */
  authorizationUrl(changes: Record<string, string> = {}): string {
    const parameters = Object.entries({
      response_type: 'code',
      client_id: this.id,
      redirect_uri: REDIRECT_URI,
      resource: `${this.gateway}/mcp`,
      code_challenge: createHash('sha256').update(this.verifier).digest('base64url'),
      code_challenge_method: 'S256',
      ...changes,
    });
    const query = new URLSearchParams(parameters.filter(([, value]) => value));
    return `${this.gateway}/oauth/authorize?${query.toString()}`;
  }

  /** Whoever is at the provider's keyboard allows it. */
  async code(
    changes: Record<string, string> = {},
    visitor = new Visitor(this.gateway),
  ): Promise<string> {
    const consent = await browse(visitor, this.authorizationUrl(changes));
    const { url, text } = await browse(visitor, consent.url, { decision: 'allow' });
    const code = url.searchParams.get('code');
    if (!code) throw new Error(`No code at ${url.href}: ${text}`);
    return code;
  }

  redeem(code: string, changes: Record<string, string> = {}): Promise<Tokens> {
    const grant = { grant_type: 'authorization_code', code, code_verifier: this.verifier };
    return this.token({ ...grant, redirect_uri: REDIRECT_URI, ...changes });
  }

  refresh(refresh_token: string, changes: Record<string, string> = {}): Promise<Tokens> {
    return this.token({ grant_type: 'refresh_token', refresh_token, ...changes });
  }

  async signIn(): Promise<Tokens> {
    return this.redeem(await this.code());
  }

  post(path: string, form: Record<string, string>): Promise<Response> {
    const body = new URLSearchParams({ client_id: this.id, ...form });
    return fetch(this.gateway + path, { method: 'POST', body });
  }

  private async token(form: Record<string, string>): Promise<Tokens> {
    return (await (await this.post('/oauth/token', form)).json()) as Tokens;
  }
}

export function register(gateway: string, metadata: object): Promise<Response> {
  const headers = { 'content-type': 'application/json' };
  return fetch(`${gateway}/oauth/register`, {
    method: 'POST',
    headers,
    body: JSON.stringify(metadata),
  });
}
