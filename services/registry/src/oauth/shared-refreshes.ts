import { setTimeout as sleep } from 'node:timers/promises';
import type { MeshKey } from '#mesh-state';
import { OAUTH_PATHS, type OAuthRequest, type OAuthResponse } from '#protocol';
import type { PendingStore } from './pending-store.js';

const HOLD_MS = 750;
const POLL_MS = 25;
/** After this, whichever replica began the refresh has died. */
const ABANDONED_MS = 8000;

/**
 * A client that makes several calls with an expired token refreshes once for each, with the same
 * refresh token. That is no reuse, so copies that come before the first is answered get its answer.
 * The first is held back a moment for their sake. A copy that comes later is refused as a reuse.
 */
export class SharedRefreshes {
  constructor(
    private readonly pending: PendingStore,
    private readonly meshKey: MeshKey,
  ) {}

  async answer(request: OAuthRequest, run: () => Promise<OAuthResponse>): Promise<OAuthResponse> {
    const { url, headers, body } = request;
    const grant = url === OAUTH_PATHS.token && new URLSearchParams(body).get('grant_type');
    if (grant !== 'refresh_token') return run();

    const id = JSON.stringify(['refresh', headers.authorization, body]);
    const endsAt = Date.now() + ABANDONED_MS;
    if (!(await this.pending.create(id, { endsAt }))) return (await this.awaitFirst(id)) ?? run();
    try {
      const answer = await run();
      if (answer.status !== 200) return answer;
      const sealed = this.meshKey.seal(id, JSON.stringify(answer));
      await this.pending.upsert(id, { endsAt, sealed });
      await sleep(HOLD_MS);
      return answer;
    } finally {
      await this.pending.destroy(id);
    }
  }

  private async awaitFirst(id: string): Promise<OAuthResponse | undefined> {
    for (;;) {
      const { endsAt, sealed } = (await this.pending.find(id)) ?? {};
      if (typeof endsAt !== 'number' || endsAt <= Date.now()) return undefined;
      if (typeof sealed === 'string')
        return JSON.parse(this.meshKey.open(id, sealed)) as OAuthResponse;
      await sleep(POLL_MS);
    }
  }
}
