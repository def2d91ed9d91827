import { Config, matching } from '#service-kit';

/** @settings The mesh's key */
export class MeshKeyConfig extends Config.with({
  /**
   * [The key](../guides/mesh-key.md) that encrypts people's tokens. Give the routers and the
   * registry the same one. Make it with `openssl rand -hex 32`.
   */
  meshKey: matching(
    /^[\da-f]{64}$/i,
    'must be 64 hexadecimal digits. Make a key with: openssl rand -hex 32',
  ).optional(),
  /** The id of a key to give up. `SKILLBUS_MESH_KEY` replaces it, and what it encrypted is lost. */
  abandonedMeshKeyId: matching(
    /^[\da-f]{12}$/,
    "must be a key's id, which has 12 hexadecimal digits",
  ).optional(),
}) {}
