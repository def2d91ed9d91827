import { createReadStream, createWriteStream } from 'node:fs';
import { access, mkdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Attachment, Download, Skillbus } from '#client';
import type { Json } from '#json';
import { findAttachments } from '#protocol';
import { CliError } from '../failure.js';
import { note } from '../terminal/output.js';

export interface Owner {
  user?: string;
}

export async function uploadFile(
  client: Skillbus,
  path: string,
  { user, type }: Owner & { type?: string },
): Promise<Attachment> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || stats.isDirectory()) throw new CliError(`There is no file at ${path}.`);
  // A pipe has no size.
  const size = stats.isFile() ? stats.size : undefined;
  const file = { name: basename(path), mediaType: type, size, data: createReadStream(path) };
  return client.attachments.upload(file, { user });
}

/** A skill chose the name, so it never replaces a file or makes a hidden one. Gives the path. */
export async function saveIn(folder: string, file: Download): Promise<string> {
  const name = basename(file.name).replace(/^\.|[<>:"|?*\\]/g, '_');
  const extension = extname(name);
  for (let count = 1; ; count++) {
    const numbered = count === 1 ? name : `${basename(name, extension)}-${count}${extension}`;
    const path = join(folder, numbered);
    if (await exists(path)) continue;
    await saveAs(path, file);
    return path;
  }
}

/** The file appears only once it is whole, and its hash has been checked. */
export async function saveAs(path: string, { body, attachment_id }: Download): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const partial = join(dirname(path), `${attachment_id}.part`);
  try {
    await pipeline(body, createWriteStream(partial));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

function exists(path: string): Promise<boolean> {
  return access(path).then(
    () => true,
    () => false,
  );
}

/** Saves every attachment of an output in a folder. */
export async function saveAttachments(
  client: Skillbus,
  output: Json,
  folder: string,
  owner: Owner,
): Promise<void> {
  for (const attachment of findAttachments(output)) {
    const path = await saveIn(folder, await client.attachments.download(attachment, owner));
    note(`Saved ${path}`);
  }
}

export async function prepareFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new CliError(`--save needs a folder, and ${folder} cannot be one: ${String(error)}`);
  });
}
