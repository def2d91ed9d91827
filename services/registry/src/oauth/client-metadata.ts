import type { AllClientMetadata } from 'oidc-provider';
import { isJsonObject, type Json } from '#json';

/**
 * Every client is treated as a native one, whatever it says. That allows https, an application's own
 * scheme, and plain http only on loopback, there with any port.
 */
export const CLIENT_DEFAULTS = {
  application_type: 'native',
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  id_token_signed_response_alg: 'ES256',
} satisfies AllClientMetadata;

const IN_REGISTRATION = ['client_name', 'redirect_uris', 'token_endpoint_auth_method'];
/** A client with a document shares no secret, which the library checks. It may sign its requests. */
const IN_DOCUMENT = [...IN_REGISTRATION, 'client_id', 'client_secret', 'jwks', 'jwks_uri'];

/** The little that the mesh uses of a registration. The rest could only be a reason to refuse it. */
export function registrationIn(sent: Json): Json {
  return pick(sent, IN_REGISTRATION);
}

export function metadataInDocument(document: Json): Json {
  return pick(document, IN_DOCUMENT, { token_endpoint_auth_method: 'none' });
}

/** What is no object is left for the library to refuse. */
function pick(metadata: Json, fields: string[], defaults = {}): Json {
  if (!isJsonObject(metadata)) return metadata;
  const kept = Object.entries(metadata).filter(
    ([field, value]) => fields.includes(field) && value !== null,
  );
  return { ...defaults, ...Object.fromEntries(kept) };
}
