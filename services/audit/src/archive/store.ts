/** Where archives are kept. A name is a relative path with slashes. */
export interface ArchiveStore {
  /** Resolves once the file is durable. Nobody ever sees a part of it. */
  put(name: string, content: Buffer): Promise<void>;
  get(name: string): Promise<Buffer>;
}

/** A server that says yes to everything, such as a proxy at a mistyped address, has kept nothing. */
export async function putAndVerify(
  store: ArchiveStore,
  name: string,
  content: Buffer,
): Promise<void> {
  await store.put(name, content);
  if (content.equals(await store.get(name))) return;
  throw new Error(`${name} did not read back as it was written.`);
}
