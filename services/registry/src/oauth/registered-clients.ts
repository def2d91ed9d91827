import { type AdapterPayload, errors } from 'oidc-provider';
import { type MeshKey, UnsealError } from '#mesh-state';

const CONTEXT = 'oauth client';
const MAX_METADATA_BYTES = 1024;

/**
 * A registration is sealed into its own client id. So anyone may register, nothing is stored for
 * it, and no registration is ever forgotten.
 */
export class RegisteredClients {
  constructor(private readonly meshKey: MeshKey) {}

  idFor(metadata: Record<string, unknown> = {}): string {
    const { client_name, redirect_uris, token_endpoint_auth_method } = metadata;
    const json = JSON.stringify({ client_name, redirect_uris, token_endpoint_auth_method });
    if (Buffer.byteLength(json) <= MAX_METADATA_BYTES) return this.meshKey.seal(CONTEXT, json);
    throw new errors.InvalidClientMetadata(
      `client_name and redirect_uris must fit in ${MAX_METADATA_BYTES} bytes together`,
    );
  }

  secretOf(id: string): string {
    return this.meshKey.hash(`client secret ${id}`);
  }

  find(id: string): AdapterPayload | undefined {
    try {
      const metadata = JSON.parse(this.meshKey.open(CONTEXT, id)) as AdapterPayload;
      const isPublic = metadata.token_endpoint_auth_method === 'none';
      return {
        ...metadata,
        client_id: id,
        client_secret: isPublic ? undefined : this.secretOf(id),
      };
    } catch (error) {
      if (error instanceof UnsealError) return undefined;
      throw error;
    }
  }
}
