import { readFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build, type BuildFailure, type BuildOptions, type Plugin, transform } from 'esbuild';
import { installedPackages } from './installed-packages.js';
import { BuildError } from './program.js';

const FOR_THIS_NODE = {
  bundle: true,
  write: false,
  format: 'esm',
  platform: 'node',
  target: `node${process.versions.node}`,
  logLevel: 'silent',
} satisfies BuildOptions;

/**
 * A handler and the files that it imports, as one module that later edits cannot change.
 * Its source map is right for any file in a folder directly under `cacheRoot`.
 */
export async function bundleHandler(
  folder: string,
  entry: string,
  cacheRoot: string,
): Promise<string> {
  const entryPath = join(folder, entry);
  const createRequire = "process.getBuiltinModule('node:module').createRequire";
  try {
    const { outputFiles } = await build({
      ...FOR_THIS_NODE,
      absWorkingDir: folder,
      entryPoints: [entryPath],
      outfile: join(cacheRoot, 'bundle', 'handler.mjs'),
      sourcemap: 'inline',
      sourcesContent: false,
      keepNames: true,
      // Node's own rules, without the entry points that packages offer only to bundlers.
      mainFields: ['main'],
      conditions: [],
      banner: { js: `const require = ${createRequire}(${JSON.stringify(entryPath)});` },
      plugins: [entryByItsSyntax, installedPackages, originalLocations],
    });
    return outputFiles.map((file) => file.text).join('');
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    if (!first) throw error;
    throw new BuildError(first.text, first.location?.file ?? entry, first.location?.line);
  }
}

/** One file starts sooner than several, and needs nothing from outside the cache. */
export async function bundleHost(): Promise<string> {
  const { outputFiles } = await build({
    ...FOR_THIS_NODE,
    entryPoints: [fileURLToPath(new URL('host/main', import.meta.url))],
  });
  return outputFiles.map((file) => file.text).join('');
}

/** A path from a plugin carries no module type, so a package.json that is near has no say. */
const entryByItsSyntax: Plugin = {
  name: 'entry-by-its-syntax',
  setup(bundler) {
    bundler.onResolve({ filter: /.*/ }, ({ kind, path }) =>
      kind === 'entry-point' ? { path } : undefined,
    );
  },
};

/** Each file goes on believing that it is where its author put it. */
const originalLocations: Plugin = {
  name: 'original-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: 'file' }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;

      const file = JSON.stringify(path);
      const folder = JSON.stringify(dirname(path));
      const located = await transform(source, {
        loader: extname(path).endsWith('ts') ? 'ts' : 'js',
        sourcefile: path,
        sourcemap: 'inline',
        define: {
          'import.meta.url': JSON.stringify(pathToFileURL(path).href),
          'import.meta.filename': file,
          'import.meta.dirname': folder,
          __filename: file,
          __dirname: folder,
        },
      }).catch(() => undefined);
      // A file that does not parse is left to the bundler, which says where and why.
      return located && { contents: located.code };
    });
  },
};
