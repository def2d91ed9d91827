import { type Import, ImportError } from '../draft.js';
import { mapOf, textOf } from '../loose.js';
import type { Api, Operation } from './api.js';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace', 'query'];

export function operationsOf({ root, references }: Api): {
  operations: Operation[];
  skipped: Import['skipped'];
} {
  const found: Omit<Operation, 'id' | 'wish'>[] = [];
  const skipped = Object.keys(mapOf(root.webhooks ?? root['x-webhooks'])).map((name) => ({
    id: `webhook ${name}`,
    reason: 'It is a call that the API makes, not one that it takes.',
  }));

  for (const [path, written] of Object.entries(mapOf(root.paths))) {
    if (path.startsWith('x-')) continue;
    try {
      const pathItem = references.follow(written);
      const usual = Object.entries(pathItem).filter(([key]) => METHODS.includes(key.toLowerCase()));
      for (const [method, definition] of [
        ...usual,
        ...Object.entries(mapOf(pathItem.additionalOperations)),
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
  const counts = new Map<string, number>();
  for (const { definition } of found) {
    const written = textOf(definition.operationId);
    counts.set(written, (counts.get(written) ?? 0) + 1);
  }
  return found.map((operation) => {
    const { method, path, definition } = operation;
    const written = textOf(definition.operationId);
    const route = `${method.toLowerCase()}${path.replaceAll('{', 'by ')}`;
    const id = written !== '' && counts.get(written) === 1 ? written : `${method} ${path}`;
    return { ...operation, id, wish: /[a-z]/i.test(written) ? written : route };
  });
}
