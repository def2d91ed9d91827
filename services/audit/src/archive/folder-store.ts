import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { ArchiveStore } from './store.js';

export class FolderStore implements ArchiveStore {
  private readonly root: string;

  constructor(path: string) {
    this.root = resolve(path);
  }

  async put(name: string, content: Buffer): Promise<void> {
    const file = join(this.root, name);
    const partial = join(dirname(file), `.${randomUUID()}.partial`);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    try {
      await writeFile(partial, content, { mode: 0o600, flush: true });
      await rename(partial, file);
    } finally {
      await rm(partial, { force: true });
    }
    // A name survives a power cut only once its folder is flushed, and so for each new folder.
    for (let path = file; path !== this.root; path = dirname(path)) await flush(dirname(path));
  }

  get(name: string): Promise<Buffer> {
    return readFile(join(this.root, name));
  }
}

async function flush(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}
