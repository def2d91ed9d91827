import { DEFAULT_URL } from '#protocol';

/** @settings Clients and the command line */
interface ClientVariables {
  /**
   * The mesh: `nats://`, `tls://`, `http://` or `https://`. Python needs an HTTP address.
   * @default `nats://127.0.0.1:4222`, or in Python `http://127.0.0.1:8080`
   */
  SKILLBUS_URL?: string;
  /** The caller's key, `sb_<id>_<secret>`. */
  SKILLBUS_KEY?: string;
  /** The end user's own token, sent as [`User-Token`](../guides/verified-users.md) with every request. */
  SKILLBUS_USER_TOKEN?: string;
}

type ClientConfig = Record<'url' | 'key', string> & { userToken?: string };

/** What is given, or else what the environment says. */
export function clientConfig(given: Partial<ClientConfig> = {}): ClientConfig {
  const {
    SKILLBUS_URL = DEFAULT_URL,
    SKILLBUS_KEY = '',
    SKILLBUS_USER_TOKEN = '',
  } = process.env as ClientVariables;
  return {
    url: (given.url ?? SKILLBUS_URL).trim(),
    key: (given.key ?? SKILLBUS_KEY).trim(),
    userToken: (given.userToken ?? SKILLBUS_USER_TOKEN).trim() || undefined,
  };
}
