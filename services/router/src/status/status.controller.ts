import { Controller } from '@nestjs/common';
import {
  type Actor,
  auditStreamInfos,
  backlogOf,
  Catalog,
  isLeaderless,
  mayPublishTo,
  MeshKey,
  Operation,
} from '#mesh-state';
import type { AuditStreamStatus, KeyInfo, MeshStatus, RouterStatus, StoreStatus } from '#protocol';
import { Lifecycle, Storage, usageOfAll } from '#service-kit';
import { Peers, type PeerQuery } from '../peers/peers.js';
import { Circuits } from '../resilience/circuits.js';
import { DomainProbe } from './domain-probe.js';

const PEER_TIMEOUT_MS = 2000;
const SILENT: RouterStatus = { problems: ['it does not answer'], open_breakers: [] };

@Controller()
export class StatusController {
  private readonly askRouter: PeerQuery<null, RouterStatus>;

  constructor(
    private readonly peers: Peers,
    private readonly domains: DomainProbe,
    private readonly catalog: Catalog,
    private readonly storage: Storage,
    circuits: Circuits,
    lifecycle: Lifecycle,
    meshKey: MeshKey,
  ) {
    this.askRouter = peers.query('status', () => ({
      problems: lifecycle.reasonsNotReady(),
      open_breakers: circuits.openVersions(),
      mesh_key_id: meshKey.id,
    }));
  }

  @Operation('status')
  async status({ key }: Actor): Promise<MeshStatus> {
    const [routers, domains, audit_stream, stores] = await Promise.all([
      Promise.all(this.peers.ids().map((id) => this.routerStatus(id, key))),
      this.domains.probe(),
      this.auditStream().catch(() => undefined),
      this.stores().catch(() => undefined),
    ]);
    const own = domains.filter(({ domain }) => mayPublishTo(key, domain));
    return { routers, domains: own, audit_stream, stores };
  }

  private async routerStatus(id: string, key: KeyInfo): Promise<RouterStatus> {
    const { open_breakers, ...status } =
      (await this.askRouter(id, null, PEER_TIMEOUT_MS)) ?? SILENT;
    const own = open_breakers.filter(({ skill }) =>
      mayPublishTo(key, this.catalog.release(skill)?.domain ?? ''),
    );
    return { ...status, open_breakers: own };
  }

  private async stores(): Promise<StoreStatus[]> {
    return (await usageOfAll(this.storage)).map(({ store, bytes, limitBytes }) => {
      return { store, bytes, limit_bytes: finite(limitBytes) };
    });
  }

  private async auditStream(): Promise<AuditStreamStatus | undefined> {
    const infos = await auditStreamInfos(this.storage);
    if (infos.some(isLeaderless)) return undefined;
    const { bytes, limitBytes, lagMs } = backlogOf(infos);
    return { backlog_bytes: bytes, limit_bytes: finite(limitBytes), lag_ms: lagMs };
  }
}

function finite(limit: number): number | undefined {
  return Number.isFinite(limit) ? limit : undefined;
}
