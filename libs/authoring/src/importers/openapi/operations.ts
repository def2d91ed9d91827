import { countEach } from '#json';
import { type Import, ImportError } from '../draft.js';
import { asObject, asText } from '../loose.js';
import type { Api, Operation } from './api.js';
import { readableId, routeName } from './operation-name.js';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace', 'query'];

export function operationsOf({ root, references }: Pick<Api, 'root' | 'references'>): {
  operations: Operation[];
  skipped: Import['skipped'];
} {
  const found: Omit<Operation, 'id' | 'wish'>[] = [];
  const skipped = Object.keys(asObject(root.webhooks ?? root['x-webhooks'])).map((name) => ({
    id: `webhook ${name}`,
    reason: 'It is a call that the API makes, not one that it takes.',
  }));

  for (const [path, written] of Object.entries(asObject(root.paths))) {
    if (path.startsWith('x-')) continue;
    try {
      const pathItem = references.follow(written);
      const usual = Object.entries(pathItem).filter(([key]) => METHODS.includes(key.toLowerCase()));
      for (const [method, definition] of [
        ...usual,
        ...Object.entries(asObject(pathItem.additionalOperations)),
      ]) {
        found.push({
          method: method.toUpperCase(),
          path,
          pathItem,
          definition: references.follow(definition),
        });
      }
    } catch (error) {
      if (!(error instanceof ImportError)) throw error;
      skipped.push({ id: path, reason: error.message });
    }
  }
  return { operations: identified(found), skipped };
}

/** An operationId outlasts a change of path, but may be missing or repeated. */
function identified(found: Omit<Operation, 'id' | 'wish'>[]): Operation[] {
  const named = found.map((operation) => {
    const written = asText(operation.definition.operationId);
    return { operation, written, readable: readableId(written, operation) };
  });
  const writtenCounts = countEach(named.map(({ written }) => written));
  const readableCounts = countEach(named.map(({ readable }) => readable));

  return named.map(({ operation, written, readable }) => {
    const { method, path } = operation;
    const id = written !== '' && writtenCounts.get(written) === 1 ? written : `${method} ${path}`;
    // Functions in different modules may have one name.
    const isOwn = readable === written || readableCounts.get(readable) === 1;
    return { ...operation, id, wish: readable && isOwn ? readable : routeName(operation) };
  });
}
