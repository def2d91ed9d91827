type Source<Item> = Iterable<Item> | AsyncIterable<Item>;

/** The same bytes in chunks of one size. Only the last may be shorter, and none is empty. */
export async function* splitInto(
  chunkBytes: number,
  pieces: Source<string | Uint8Array>,
): AsyncGenerator<Buffer> {
  // Pieces are copied at once, as a source may fill the same buffer again.
  let chunk = Buffer.allocUnsafe(chunkBytes);
  let filled = 0;
  for await (const piece of pieces) {
    let rest = typeof piece === 'string' ? Buffer.from(piece) : piece;
    if (!(rest instanceof Uint8Array)) throw new TypeError('The data must be text or bytes.');
    while (rest.length > 0) {
      const taken = rest.subarray(0, chunkBytes - filled);
      chunk.set(taken, filled);
      filled += taken.length;
      rest = rest.subarray(taken.length);
      if (filled < chunkBytes) break;
      yield chunk;
      [chunk, filled] = [Buffer.allocUnsafe(chunkBytes), 0];
    }
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}

/** Maps items in order, `width` at a time. It takes another only when a result has been taken. */
export async function* mapAhead<Item, Result>(
  items: Source<Item>,
  width: number,
  map: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  let index = 0;
  for await (const item of items) {
    const result = map(item, index++);
    // A failure is thrown when its turn comes, or never if the reader has stopped.
    result.catch(() => undefined);
    started.push(result);
    if (started.length === width) yield* started.splice(0, 1);
  }
  yield* started;
}
