import { type Contract, parseTemplate } from '#contract';
import type { Environment } from '#service-kit';
import { ExecutorConfig } from '../../../services/executor/src/index.js';

/** These would tie an executor to a real mesh. */
const OF_A_REAL_MESH =
  /^(?:OTEL_|SKILLBUS_(?:NATS_|HTTP_|CANARY_|TRACK$|LOG_|SKILLS_DIR$|DEV_MODE$|STREAM_|HIDDEN_))/;
const OF_REAL_UPSTREAMS = /^SKILLBUS_(?:SECRET_|TEST_TOKEN_|HOSTS_FOR_|UPSTREAM_(?:NO_)?PROXY$)/;

/** The executors' variables for cases that reach real upstreams. */
export function liveEnvironment(env: Environment): Environment {
  // The usual cache outlasts the mesh, so Python packages are installed only once.
  return { SKILLBUS_CACHE_DIR: new ExecutorConfig().cacheDir, ...without(OF_A_REAL_MESH, env) };
}

/** For cases with stubs. No real secret is in it, and none need be set. */
export function stubbedEnvironment(env: Environment, contracts: Contract[]): Environment {
  const stubbed = without(OF_REAL_UPSTREAMS, liveEnvironment(env));
  const bases = new Set(contracts.flatMap(baseVariablesOf));
  for (const name of contracts.flatMap(({ secrets }) => secrets)) {
    stubbed[`SKILLBUS_SECRET_${name}`] = `stand-in-for-${name}`;
  }
  for (const name of contracts.flatMap(({ variables }) => variables)) {
    const real = env[`SKILLBUS_VAR_${name}`];
    const isUrl = bases.has(name) && (!real || real.includes('://'));
    stubbed[`SKILLBUS_VAR_${name}`] = isUrl ? 'http://upstream.invalid' : (real ?? 'stand-in');
  }
  return stubbed;
}

/** The variables that say where an upstream is. */
function baseVariablesOf({ network, implementation: http }: Contract): string[] {
  const urls = http.kind === 'http' ? [http.url, http.oauth?.token_url ?? ''] : [];
  return [...network, ...urls].flatMap((template) => {
    const [first] = parseTemplate(template);
    return first?.kind === 'variable' ? first.name : [];
  });
}

function without(names: RegExp, env: Environment): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}
