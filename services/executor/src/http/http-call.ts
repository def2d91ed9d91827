import type { HttpImplementation } from '#contract';
import { parseBigJson } from '#json';
import type { RunOutcome } from '#protocol';
import type { Run } from '#worker';
import type { HostPolicy } from '../policy/host-policy.js';
import { failed, RunFailed } from '../run-failed.js';
import type { Provenance } from '../skill-runner.js';
import { buildRequest } from './build-request.js';
import { buildUrl, hasSecretInPath } from './build-url.js';
import type { HttpConfig } from './config.js';
import { checkTargets, secretsOf } from './destinations.js';
import { diagnose } from './diagnosis.js';
import type { Exchange, ExchangeLimits, UpstreamRequest } from './exchange.js';
import { fileOpenerOf, receiveFile } from './files.js';
import { outcomeOf, tokenRejected } from './outcome.js';
import { MAX_REDIRECTS, pointsToResult, redirectOf } from './redirects.js';
import { render, type TemplateValues } from './templates.js';
import { basicCredentials, type Credentials, type Tokens } from './tokens.js';
import type { Send } from './upstream.js';

export interface HttpDependencies {
  config: HttpConfig;
  policy: HostPolicy;
  send: Send;
  tokens: Tokens;
}

/** One run of an HTTP skill: its request, a second one with a new token, and any redirects. */
export class HttpCall {
  private readonly values: TemplateValues;
  private readonly limits: ExchangeLimits;

  /** `signal` ends a request that was sent. The run's deadline ends one that was not. */
  constructor(
    private readonly dependencies: HttpDependencies,
    private readonly http: HttpImplementation,
    private readonly run: Run,
    signal: AbortSignal,
  ) {
    const { request, variables, secrets, userToken } = run;
    const input = parseBigJson(request.input_json);
    this.values = {
      input,
      user: request.user,
      token: userToken?.current.token,
      variables,
      secrets,
    };
    this.limits = {
      connectTimeoutMs: http.connect_timeout_ms ?? dependencies.config.upstreamConnectTimeoutMs,
      responseTimeoutMs: http.response_timeout_ms,
      maxBodyBytes: dependencies.config.upstreamMaxResponseBytes,
      streamsSuccess: http.receive === 'attachment',
      signal,
    };
  }

  async outcome(provenance: Provenance): Promise<RunOutcome> {
    const request = buildRequest(this.http, this.values, this.run.request, fileOpenerOf(this.run));
    const credentials = this.http.oauth && credentialsOf(this.http.oauth, this.values);
    const { url, headers } = request;
    // A secret is not recognised once it is in base64 with the user name.
    if (this.http.basic_auth)
      this.run.addSecret(headers.authorization?.replace('Basic ', '') ?? '');
    const targets = { url, hostHeader: headers.host, tokenUrl: credentials?.tokenUrl };
    const tokenHosts = this.run.userToken?.current.hosts;
    checkTargets(secretsOf(this.http, tokenHosts), targets, provenance, this.dependencies.policy);

    const first = await this.sendAuthorized(request, credentials);
    if (this.run.request.skill.effect === 'read') return this.read(await this.follow(first));
    if (!pointsToResult(first)) return this.read(first);

    // The write is done, so a failure to fetch its result must not be reported as a refusal.
    const outcome = await this.read(await this.follow(first), {});
    if (outcome.status !== 'failed') return outcome;
    const message = 'The upstream service took the request, but its result could not be fetched.';
    return { ...outcome, ran: 'yes', ...(outcome.ran === 'no' && { message }) };
  }

  private async read(result: Exchange, errors = this.http.errors): Promise<RunOutcome> {
    if (result.stage === 'answered' && result.response.stream) {
      const { request, response } = result;
      const received = await receiveFile(this.run, request, response, result.response.stream);
      if (!response.interruption) return received;
    }
    const isTokenRejected =
      this.run.userToken && result.stage === 'answered' && result.response.status === 401;
    const outcome = isTokenRejected ? tokenRejected() : outcomeOf(result, { ...this.http, errors });
    if (outcome.status === 'ok') return outcome;
    const showPath = !hasSecretInPath(this.http.url);
    const diagnosis = diagnose(result, { showPath });
    if (outcome.status === 'failed') return { ...outcome, diagnosis };
    // The caller gets at most the upstream's reason, so the rest goes to the log.
    this.run.log({ level: 'debug', message: diagnosis });
    return outcome;
  }

  private async follow(first: Exchange): Promise<Exchange> {
    let result = first;
    for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
      const next = redirectOf(result);
      if (!next) break;
      result = await this.dependencies.send(next, this.limits);
    }
    return result;
  }

  private async sendAuthorized(
    request: UpstreamRequest,
    credentials?: Credentials,
  ): Promise<Exchange> {
    if (!credentials) return this.sendInTime(request);
    this.run.addSecret(credentials.clientSecret);
    this.run.addSecret(basicCredentials(credentials));

    const token = await this.token(credentials);
    const result = await this.sendInTime(withBearer(request, token));
    if (result.stage !== 'answered' || result.response.status !== 401) return result;
    return this.sendInTime(withBearer(request, await this.token(credentials, token)));
  }

  private sendInTime(request: UpstreamRequest): Promise<Exchange> {
    const inTime = { sendBy: this.run.request.deadline, unsentSignal: this.run.deadline.signal };
    return this.dependencies.send(request, { ...this.limits, ...inTime });
  }

  private async token(credentials: Credentials, rejected?: string): Promise<string> {
    const { connectTimeoutMs, maxBodyBytes } = this.limits;
    const { tokens } = this.dependencies;
    const asked = tokens.get(credentials, { connectTimeoutMs, maxBodyBytes }, rejected);
    const token = await this.run.deadline.race(asked);
    if (token === undefined) {
      const message = 'The deadline passed while the skill signed in to the upstream service.';
      throw new RunFailed(failed('timed_out', 'no', message));
    }
    this.run.addSecret(token);
    return token;
  }
}

function credentialsOf(
  oauth: NonNullable<HttpImplementation['oauth']>,
  values: TemplateValues,
): Credentials {
  const text = (template = ''): string => render(template, values) ?? '';
  return {
    tokenUrl: buildUrl(oauth.token_url, values),
    clientId: text(oauth.client_id),
    clientSecret: text(oauth.client_secret),
    clientAuth: oauth.client_auth ?? 'basic',
    parameters: {
      scope: text(oauth.scope),
      audience: text(oauth.audience),
      resource: text(oauth.resource),
    },
  };
}

function withBearer(request: UpstreamRequest, token: string): UpstreamRequest {
  return { ...request, headers: { ...request.headers, authorization: `Bearer ${token}` } };
}
