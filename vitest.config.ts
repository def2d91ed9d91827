import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { LongestFirst } from './test/support/longest-first.js';

const BESIDE_SOURCE = '{cli,libs,services}/**';
/** These start servers or processes, or try thousands of generated inputs. */
const SLOWER = `${BESIDE_SOURCE}/*.{integration,property}.test.ts`;
const END_TO_END = 'test/e2e/**/*.test.ts';
/** These check the test tools and the manual's text, and start nothing. */
const QUICK = ['test/{bench,faults}/**/*.test.ts', 'test/docs/!(examples).test.ts'];

const PROGRAMS = 'test/support/global-setup.js';
const BUNDLE = 'test/support/bundle-setup.ts';
/** It looks at which files a process loads, so it cannot run from the bundle. */
const LOADING = 'test/cli/loading.test.ts';

export default defineConfig({
  resolve: {
    // Tests import the libraries' source, and run the services from dist/.
    alias: [
      {
        find: /^#([a-z-]+)(\/[a-z-]+)?$/,
        replacement: `${import.meta.dirname}/libs/$1/src$2/index.ts`,
      },
    ],
  },
  test: {
    // A worker loads each module once, not once for every test file.
    isolate: false,
    // Tests often wait, so it takes three workers to keep two cores busy.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    sequence: {
      // Clean-up runs in the order in which it is written.
      hooks: 'list',
      sequencer: LongestFirst,
    },
    projects: [
      project('unit', { include: [`${BESIDE_SOURCE}/*.test.ts`, ...QUICK], exclude: [SLOWER] }),
      project('integration', { include: [SLOWER, END_TO_END, LOADING], globalSetup: PROGRAMS }),
      project('suites', {
        include: ['test/**/*.test.ts'],
        exclude: [END_TO_END, LOADING, ...QUICK, 'test/containers'],
        globalSetup: [PROGRAMS, BUNDLE],
        env: { USE_BUNDLE: 'true' },
      }),
      project('containers', { include: ['test/containers/*.test.ts'] }),
      project('postgres', {
        include: ['services/audit/**/*.integration.test.ts', 'test/e2e/{audit,notices}.test.ts'],
        globalSetup: [PROGRAMS, BUNDLE, 'test/storage/postgres-setup.ts'],
        env: { USE_BUNDLE: 'true' },
      }),
    ],
  },
});

function project(
  name: string,
  { exclude = [], ...options }: NonNullable<TestProjectInlineConfiguration['test']>,
): TestProjectInlineConfiguration {
  return { extends: true, test: { name, exclude: ['**/node_modules', ...exclude], ...options } };
}
