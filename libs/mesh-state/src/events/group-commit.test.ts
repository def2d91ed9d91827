import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { GroupCommit } from './group-commit.js';

function setUp() {
  const commits: { items: unknown[]; succeed(): void; fail(error: Error): void }[] = [];
  const group = new GroupCommit(
    (items) => new Promise((succeed, fail) => commits.push({ items, succeed, fail })),
    { batchBytes: 4, backlogBytes: 12, batchesInFlight: 1 },
  );
  const finishAll = async () => {
    await nextTurn();
    // Each commit that ends starts the next, which this loop then reaches.
    for (const commit of commits) {
      commit.succeed();
      await nextTurn();
    }
    return commits.map(({ items }) => items);
  };
  return { group, commits, finishAll };
}

describe('GroupCommit', () => {
  it('gathers what arrives during a commit into the next one', async () => {
    const { group, commits, finishAll } = setUp();
    for (const item of ['a', 'b', 'c']) {
      void group.add(item);
      await nextTurn();
    }
    expect(commits).toHaveLength(1);
    expect(await finishAll()).toEqual([['a'], ['b', 'c']]);
  });

  it('bounds a batch in bytes, and sends a larger item alone', async () => {
    const { group, finishAll } = setUp();
    for (const item of ['订', 'a', 'b', 'large', 'c']) void group.add(item);
    expect(await finishAll()).toEqual([['订', 'a'], ['b'], ['large'], ['c']]);
  });

  it('resolves, and counts as settled, only once the commit has', async () => {
    const { group, finishAll } = setUp();
    const done: string[] = [];
    void group.add('a').then(() => done.push('stored'));
    void group.settled().then(() => done.push('settled'));
    await nextTurn();
    expect(done).toEqual([]);
    await finishAll();
    expect(done).toEqual(['stored', 'settled']);
  });

  it('fails the items of a failed commit, and no others', async () => {
    const { group, commits, finishAll } = setUp();
    const [first, second] = [group.add('aaaa'), group.add('b')];
    await nextTurn();
    commits[0]!.fail(new Error('disk full'));
    await expect(first).rejects.toThrow('disk full');
    await finishAll();
    await expect(second).resolves.toBeUndefined();
  });

  it('refuses items while the backlog is full', async () => {
    const { group, finishAll } = setUp();
    void group.add('x'.repeat(12));
    await expect(group.add('refused')).rejects.toThrow('too many records');
    await finishAll();
    void group.add('taken');
    expect((await finishAll()).at(-1)).toEqual(['taken']);
  });
});
