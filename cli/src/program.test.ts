import { afterEach, expect, it, vi } from 'vitest';
import { program } from './program.js';

afterEach(() => void vi.restoreAllMocks());

it.each(['list', 'keys list', 'import contract x'])(
  '"%s" takes --json, and answers an unknown option with an error and a hint',
  async (command) => {
    const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const words = [...command.split(' '), '--json', '--nope\u001b'];

    await expect(program.parseAsync(words, { from: 'user' })).rejects.toMatchObject({
      code: 'commander.unknownOption',
    });
    expect(write.mock.calls.map(([text]) => String(text)).join('')).toBe(
      "error: unknown option '--nope\\u001b'\nAdd --help to see the usage.\n",
    );
  },
);
