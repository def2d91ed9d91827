import { isUtf8 } from 'node:buffer';
import type { StoredReview } from '#mesh-state';
import type { RequestOf, TextFile } from '#protocol';
import type { CatalogStore } from '../storage/catalog-store.js';

/** The request that a review holds, as its author sent it. */
export async function requestOf(
  store: CatalogStore,
  review: StoredReview,
): Promise<RequestOf<'publish'>> {
  const { folder, staged, override, commit, image } = review;
  const reading = review.files.map(async ({ path, sha256, sent }) => {
    const content = sent ? await store.readFile(sha256) : undefined;
    return { path, sha256, base64: content?.toString('base64') };
  });
  const source = { folder, files: await Promise.all(reading) };
  return { source, staged, override, commit, image };
}

export function readTextFiles(
  store: CatalogStore,
  files: { path: string; sha256: string; sent?: boolean }[],
): Promise<TextFile[]> {
  const reading = files.map(async ({ path, sha256, sent = true }) => {
    const content = sent ? await store.readFile(sha256) : undefined;
    return { path, text: content && isUtf8(content) ? content.toString() : undefined };
  });
  return Promise.all(reading);
}
