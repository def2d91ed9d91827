import { createReadStream } from 'node:fs';
import { expect, it } from 'vitest';
import { upload } from './transfer.js';

it('throws the error of a stream that fails before the mesh has answered', async () => {
  const data = createReadStream(new URL('no-such-file', import.meta.url));
  // `events.once` would listen for the error too, and so hide the lack of a listener.
  const closed = new Promise<void>((resolve) => data.once('close', resolve));
  const answerLate = () => closed.then(() => ({ attachment_id: 'att_1', chunk_bytes: 8 }));
  await expect(upload(answerLate, { name: 'a', data })).rejects.toThrow('ENOENT');
});
