import { randomUUID } from 'node:crypto';
import type { Attachment } from '#protocol';
import type { RequestBody } from './exchange.js';
import type { OpenFile } from './files.js';

export type FormEntry = [name: string, value: string | FilePart];

interface FilePart {
  file: Attachment;
  open: OpenFile;
}

/** No input can hold a boundary that it could not know. */
export function multipart(entries: FormEntry[]): { type: string; content: RequestBody } {
  const boundary = randomUUID();
  const pieces = [
    ...entries.flatMap(([name, value]) => [
      `--${boundary}\r\n${headOf(name, value)}`,
      value,
      '\r\n',
    ]),
    `--${boundary}--\r\n`,
  ];
  const type = `multipart/form-data; boundary=${boundary}`;
  if (pieces.every((piece) => typeof piece === 'string')) return { type, content: pieces.join('') };

  const sizes = pieces.map((each) =>
    typeof each === 'string' ? Buffer.byteLength(each) : each.file.size,
  );
  async function* open(): AsyncGenerator<Uint8Array> {
    for (const piece of pieces) {
      yield* typeof piece === 'string' ? [Buffer.from(piece)] : piece.open(piece.file);
    }
  }
  return { type, content: { size: sizes.reduce((sum, size) => sum + size), open } };
}

function headOf(name: string, value: FormEntry[1]): string {
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
  if (typeof value === 'string') return `${disposition}\r\n\r\n`;
  const { name: fileName, media_type } = value.file;
  return `${disposition}; filename=${quoted(fileName)}\r\nContent-Type: ${media_type}\r\n\r\n`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\\r\n]/g, (mark) => encodeURIComponent(mark))}"`;
}
