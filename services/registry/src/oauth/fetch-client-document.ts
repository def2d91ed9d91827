import type { Configuration } from 'oidc-provider';
import { parseJson } from '#json';
import type { PublicFetcher } from '#service-kit';
import { metadataInDocument } from './client-metadata.js';

const MAX_DOCUMENT_BYTES = 16_384;

/** Fetches a client's metadata document, or its keys. Whoever asks to sign in chooses the address. */
export function clientDocumentFetch(fetcher: PublicFetcher): Configuration['fetch'] {
  return async (address, init) => {
    const url = new URL(address instanceof Request ? address.url : address);
    const {
      status,
      cacheControl = '',
      text,
    } = await fetcher.get(url, {
      signal: init?.signal,
      maxBytes: MAX_DOCUMENT_BYTES,
    });
    const parsed = parseJson(text);
    const isMetadata = parsed.ok && Object.hasOwn(Object(parsed.value) as object, 'client_id');
    const body = isMetadata ? JSON.stringify(metadataInDocument(parsed.value)) : text;
    return new Response(body, { status, headers: { 'cache-control': cacheControl } });
  };
}
