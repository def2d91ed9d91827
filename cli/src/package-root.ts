import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export const PACKAGE_ROOT = dirname(require.resolve('skillbus/package.json'));

export const { version: VERSION } = require('skillbus/package.json') as { version: string };
