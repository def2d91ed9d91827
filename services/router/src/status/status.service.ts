import { Injectable } from '@nestjs/common';
import { mayPublishTo } from '#access';
import { Catalog } from '#catalog';
import { AUDIT_STREAM } from '#events';
import type { AuditStreamStatus, KeyInfo, MeshStatus, RouterStatus } from '#protocol';
import { Lifecycle, Storage } from '#runtime';
import { Peers, type Question } from '../peers/peers.js';
import { Circuits } from '../resilience/circuits.js';
import { Domains } from './domains.js';

const PEER_TIMEOUT_MS = 2000;
const SILENT: RouterStatus = { problems: ['it does not answer'], open_breakers: [] };

@Injectable()
export class StatusService {
  private readonly askRouter: Question<null, RouterStatus>;

  constructor(
    private readonly peers: Peers,
    private readonly domains: Domains,
    private readonly catalog: Catalog,
    private readonly storage: Storage,
    circuits: Circuits,
    lifecycle: Lifecycle,
  ) {
    this.askRouter = peers.question('status', () => ({
      problems: lifecycle.reasonsNotReady(),
      open_breakers: circuits.openOnes(),
    }));
  }

  async statusFor(key: KeyInfo): Promise<MeshStatus> {
    const [routers, domains, audit_stream] = await Promise.all([
      Promise.all(this.peers.ids().map((id) => this.routerStatus(id, key))),
      this.domains.probe(),
      this.auditStream().catch(() => undefined),
    ]);
    const own = domains.filter(({ domain }) => mayPublishTo(key, domain));
    return { routers, domains: own, audit_stream };
  }

  private async routerStatus(id: string, key: KeyInfo): Promise<RouterStatus> {
    const { problems, open_breakers } = (await this.askRouter(id, null, PEER_TIMEOUT_MS)) ?? SILENT;
    const own = open_breakers.filter(({ skill }) =>
      mayPublishTo(key, this.catalog.release(skill)?.domain ?? ''),
    );
    return { problems, open_breakers: own };
  }

  private async auditStream(): Promise<AuditStreamStatus | undefined> {
    const { streams } = await this.storage.manager();
    const { state, config, cluster } = await streams.info(AUDIT_STREAM);
    // Without a leader any replica answers, but none takes records.
    if (cluster?.replicas && !cluster.leader) return undefined;
    return {
      backlog_bytes: state.bytes,
      limit_bytes: config.max_bytes > 0 ? config.max_bytes : undefined,
      lag_ms: state.messages === 0 ? 0 : Math.max(0, Date.now() - Date.parse(state.first_ts)),
    };
  }
}
