import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { listenerFor } from './listener.js';
import { shopRoutes } from './routes.js';

export interface ShopBackend {
  /** The variables and secrets that the shop's executors need. */
  environment: Record<string, string>;
  close(): Promise<void>;
}

/** The mock API behind the shop's skills. It keeps its data in memory and listens on loopback. */
export async function startShopBackend(): Promise<ShopBackend> {
  const token = randomBytes(16).toString('hex');
  const server = createServer(listenerFor(shopRoutes(), token));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    environment: {
      SKILLBUS_VAR_SHOP_URL: `http://127.0.0.1:${port}`,
      SKILLBUS_SECRET_SHOP_TOKEN: token,
      SKILLBUS_TEST_USER: 'customer-1',
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
