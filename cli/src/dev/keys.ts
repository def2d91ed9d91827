import { generateKey, SkillbusError } from '#protocol';
import { CliError } from '../failure.js';
import { withClient } from '../with-client.js';
import type { DevMesh } from './dev-mesh.js';
import { type DevKeys, readKeys, saveKeys } from './key-file.js';

interface KeySetting {
  file: string;
  natsUrl: string;
  /** From SKILLBUS_ADMIN_KEY. It is used in place of the stored one, and is not stored. */
  configuredAdminKey?: string;
}

const AGENT = { name: 'dev-agent', permissions: ['*'], unattended: true };

/** Starts the mesh with the keys of its last run, and makes anew any that has been revoked. */
export async function startWithKeys(
  mesh: DevMesh,
  { file, natsUrl, configuredAdminKey }: KeySetting,
): Promise<Required<DevKeys>> {
  let stored = await readKeys(file);
  let { admin_key } = stored;
  if (configuredAdminKey) admin_key = configuredAdminKey;
  await mesh.start(admin_key);
  await mesh.catalog.confirm();

  if (!(await isAccepted(natsUrl, admin_key))) {
    if (configuredAdminKey) {
      throw new CliError(
        'The key in SKILLBUS_ADMIN_KEY has been revoked. Unset it, or set another.',
      );
    }
    admin_key = generateKey();
    stored = await saveKeys(file, { ...stored, admin_key });
    await mesh.replaceAdminKey(admin_key);
  }

  if (stored.agent_key && (await isAccepted(natsUrl, stored.agent_key))) {
    return { admin_key, agent_key: stored.agent_key };
  }
  const asAdmin = { url: natsUrl, key: admin_key };
  const { key } = await withClient((admin) => admin.request('keys.create', AGENT), asAdmin);
  await saveKeys(file, { ...stored, agent_key: key });
  return { admin_key, agent_key: key };
}

async function isAccepted(url: string, key: string): Promise<boolean> {
  try {
    return await withClient(() => Promise.resolve(true), { url, key });
  } catch (error) {
    if (error instanceof SkillbusError && error.code === 'UNAUTHENTICATED') return false;
    throw error;
  }
}
