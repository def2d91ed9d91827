import type { HandlerAttachments } from '#client';
import { type AskMesh, download, readAll, upload } from '#client/attachments';
import { ask } from './ask.js';

/** `ctx.attachments` for the call with this id. The executor passes each request on to a router. */
export function attachmentsFor(id: number): HandlerAttachments {
  const askMesh: AskMesh = (operation, request) =>
    ask(id, { kind: 'attachments', operation, request });
  return {
    read: async (attachment) => readAll(await download(askMesh, attachment)),
    async *stream(attachment) {
      yield* (await download(askMesh, attachment)).body;
    },
    write: (file) => upload(askMesh, file),
  };
}
