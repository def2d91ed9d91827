// `npm run bench -- NAME [options]`. Without a name, it runs `calls`.
const BENCHMARKS = {
  calls: () => import('./calls/run.js'),
  attachments: () => import('./attachments.js'),
  audit: () => import('./audit/run.js'),
  authoring: () => import('./authoring.js'),
  console: () => import('./console.js'),
  growth: () => import('./growth/run.js'),
  jobs: () => import('./jobs/run.js'),
  overload: () => import('./overload.js'),
  rollouts: () => import('./rollout-simulation.js'),
  schemas: () => import('./schemas/run.js'),
  search: () => import('./search/run.js'),
  size: () => import('./size/run.js'),
  soak: () => import('./calls/soak.js'),
};

// The name is taken out, since each benchmark parses the remaining arguments itself.
const isNamed = process.argv[2]?.startsWith('-') === false;
const [name = 'calls'] = isNamed ? process.argv.splice(2, 1) : [];

if (Object.hasOwn(BENCHMARKS, name)) await BENCHMARKS[name as keyof typeof BENCHMARKS]();
else {
  console.error(
    `There is no benchmark ${name}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`,
  );
  process.exitCode = 1;
}
