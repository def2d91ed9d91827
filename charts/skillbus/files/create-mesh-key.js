// Runs in the chart's Job. Creating a Secret fails if it exists, so a key is never replaced.
import { log } from 'node:console';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { env } from 'node:process';

const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, NAMESPACE, SECRET } = env;
const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
const token = readFileSync('/var/run/secrets/kubernetes.io/serviceaccount/token', 'utf8');

const response = await fetch(`${server}/api/v1/namespaces/${NAMESPACE}/secrets`, {
  method: 'POST',
  headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
  body: JSON.stringify({
    metadata: { name: SECRET },
    stringData: { key: randomBytes(32).toString('hex') },
  }),
});
if (response.ok) log(`Made the mesh's key in the Secret ${SECRET}. Keep a copy of it.`);
else if (response.status === 409) log(`The Secret ${SECRET} exists, and is left as it is.`);
else throw new Error(`Cannot create the Secret ${SECRET}: ${(await response.json()).message}`);
