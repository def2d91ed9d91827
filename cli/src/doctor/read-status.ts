import { groupBy } from '#json';
import type {
  AuditStreamStatus,
  DomainStatus,
  MeshStatus,
  RouterStatus,
  StoreStatus,
} from '#protocol';
import { failing, type Finding, ok, unchecked } from './finding.js';

/** The same limits as the alerts have. */
const MAX_LAG_MS = 60_000;
const MAX_FULLNESS = 0.9;
const MAX_STORE_FULLNESS = 0.6;

export function readStatus({ routers, domains, audit_stream, stores }: MeshStatus): Finding[] {
  return [
    brokerFinding(audit_stream),
    routerFinding(routers),
    meshKeyFinding(routers),
    ...(audit_stream ? [auditStreamFinding(audit_stream)] : []),
    ...(stores ? [storesFinding(stores)] : []),
    ...domains.toSorted((a, b) => a.domain.localeCompare(b.domain)).map(executorFinding),
    ...breakerFindings(routers),
  ];
}

function brokerFinding(stream: AuditStreamStatus | undefined): Finding {
  if (stream) return ok('broker', 'It carries requests, and JetStream answers.');
  return failing(
    'broker',
    'It carries requests, but JetStream does not answer, so no call can be recorded.',
    'Bring back a majority of the NATS nodes, and check their disks.',
  );
}

function routerFinding(routers: RouterStatus[]): Finding {
  const unready = routers.filter(({ problems }) => problems.length > 0);
  const count = `${routers.length - unready.length} of ${routers.length} ready`;
  if (unready.length === 0) return ok('router', `${count}.`);
  const problems = new Set(unready.flatMap((router) => router.problems));
  return failing(
    'router',
    `${count}: ${[...problems].join('; ')}.`,
    'Look at the broker and its disk first. If they are well, restart the replica that fails /readyz.',
  );
}

function meshKeyFinding(routers: RouterStatus[]): Finding {
  const ids = new Set(
    routers.filter(({ problems }) => problems.length === 0).map((each) => each.mesh_key_id),
  );
  const [id] = ids;
  if (ids.size > 1) {
    return failing(
      'mesh key',
      'The routers do not all have the same one, so connections and sign-in work only on some.',
      'Give every router the SKILLBUS_MESH_KEY that the registry has.',
    );
  }
  if (id === undefined) {
    const detail =
      'No router that is ready has one. Connections and sign-in need SKILLBUS_MESH_KEY.';
    return unchecked('mesh key', detail);
  }
  return ok('mesh key', `Its id is ${id}. Keep a copy of the key: no backup has it.`);
}

function auditStreamFinding(stream: AuditStreamStatus): Finding {
  const { backlog_bytes, limit_bytes = Infinity, lag_ms } = stream;
  const fullness = backlog_bytes / limit_bytes;
  const detail = `${Math.round(lag_ms / 1000)} s behind; the stream is ${Math.floor(fullness * 100)}% full.`;
  if (lag_ms <= MAX_LAG_MS && fullness <= MAX_FULLNESS) return ok('audit lag', detail);
  return failing(
    'audit lag',
    `${detail} When it is full, every call is refused.`,
    "See that the audit service runs and can write to its database: its log says why it can't.",
  );
}

function storesFinding(stores: StoreStatus[]): Finding {
  const filling = stores
    .filter(({ store }) => store !== 'audit')
    .map(({ store, bytes, limit_bytes = Infinity }) => ({ store, fullness: bytes / limit_bytes }))
    .filter(({ fullness }) => fullness > MAX_STORE_FULLNESS)
    .map(({ store, fullness }) => `"${store}" is ${Math.floor(fullness * 100)}% full`);
  if (filling.length === 0) return ok('stores', 'Each has room.');
  return failing(
    'stores',
    `${filling.join(', ')}. A full store refuses new entries.`,
    'Raise its limit on the registry: see "What the broker stores" in docs/reference/broker.md.',
  );
}

function executorFinding({ domain, skills, executor }: DomainStatus): Finding {
  const component = `executor ${domain}`;
  const load = `${skills} ${skills === 1 ? 'skill' : 'skills'}`;
  switch (executor) {
    case 'answering':
      return ok(component, `It answers, for ${load}.`);
    case 'silent':
      return failing(
        component,
        `It is connected but does not answer, for ${load}.`,
        'It is frozen or short of CPU. Restart it, or add replicas.',
      );
    case 'absent':
      return failing(
        component,
        `None is running, for ${load}.`,
        `Start "skillbus serve executor" with SKILLBUS_DOMAIN=${domain}, or read why it stopped.`,
      );
  }
}

function breakerFindings(routers: RouterStatus[]): Finding[] {
  const open = routers.flatMap((router) => router.open_breakers);
  if (open.length === 0) return [ok('breakers', 'None is open.')];

  const versions = groupBy(open, ({ skill, version }) => `${skill} ${version}`);
  return [...versions].map(([name, breakers]) =>
    failing(
      `breaker ${name}`,
      `Open on ${breakers.length} of ${routers.length} routers, as the skill keeps failing.`,
      `Mend the cause that "skillbus audit --skill ${breakers[0]?.skill ?? ''}" shows. It closes at the next success.`,
    ),
  );
}
