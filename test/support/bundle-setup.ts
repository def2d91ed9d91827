import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin, transform } from 'esbuild';
import { removeFolder } from './files.js';
import { BUNDLE, DIST, MAIN, ROOT } from './paths.js';

/** The command line loads these by their paths, through `LOADER`. */
const LOADED_BY_PATH = [
  'cli/src/dev/start-dev.js',
  ...readdirSync(join(ROOT, 'services')).map((name) => `services/${name}/src/index.js`),
];
const LOADER = 'cli/src/load-sync.js';

const UNBUNDLED = [
  // These find their own files at run time.
  'esbuild',
  'jsonc-parser',
  'libsql',
  // In a bundle, `import()` of a CommonJS package gives only its default export.
  'undici',
];
/** Nest imports these only for features that the services do not use. They are not installed. */
const ABSENT = [
  '@fastify/multipart',
  '@fastify/view',
  '@grpc/*',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'amqp*',
  'class-transformer',
  'class-validator',
  'ioredis',
  'kafkajs',
  'mqtt',
];

/** CommonJS packages need `require`. Chunks run in any order, and each may have decorators. */
const PRELUDE = `const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);
require('reflect-metadata');`;

/** Each module still finds its neighbours in dist/, except the loader, which stays in the bundle. */
const keepLocations: Plugin = {
  name: 'keep-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, async ({ path }) => {
      if (!path.startsWith(DIST)) return undefined;
      const location = path === join(DIST, LOADER) ? join(BUNDLE, LOADER) : path;
      const define = { 'import.meta.url': JSON.stringify(pathToFileURL(location).href) };
      const { code } = await transform(await readFile(path), { define });
      return { contents: code };
    });
  },
};

/**
 * Joins the built command line, the services and their packages into a few files. A service is
 * otherwise about 2,000 files, and the slower suites start hundreds of services.
 */
export default async function setup(): Promise<void> {
  await removeFolder(BUNDLE);
  await build({
    absWorkingDir: DIST,
    entryPoints: [MAIN, ...LOADED_BY_PATH],
    outbase: DIST,
    outdir: BUNDLE,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    keepNames: true,
    external: ['reflect-metadata', ...UNBUNDLED, ...ABSENT],
    banner: { js: PRELUDE },
    plugins: [keepLocations],
  });
}
