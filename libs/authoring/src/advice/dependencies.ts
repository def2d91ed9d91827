import { dirname, join, resolve, sep } from 'node:path';
import semver from 'semver';
import { callsOf, type Contract, nearestNames } from '#contract';
import { type Advice, matchesIn, type Subject } from './advice.js';

interface Need {
  name: string;
  range?: string;
  at: Advice['at'];
}

const JAVASCRIPT_IMPORT = /\b(?:from|import|require)\s{0,8}\(?\s{0,8}['"](\.\.\/[^'"]{1,256})['"]/g;
const PYTHON_IMPORT = /^\s*(?:from|import)\s+([\w.]+)/g;

export function* lostDependencies({ contract, neighbours }: Subject): Generator<Advice> {
  const known = neighbours.map((each) => each.contract);
  for (const { name, range, at } of needsOf(contract)) {
    const named = known.filter((each) => each.name === name);
    const fitting = named.filter(({ version }) => !range || semver.satisfies(version, range));
    if (fitting.length === 0) {
      const others = known.map((each) => each.name).filter((other) => other !== name);
      const [meant] = nearestNames(name, others, 1);
      const cure = meant ? `Did you mean ${meant}?` : 'Check a folder that holds both.';
      const wanted = range ? `${name} ${range}` : name;
      yield { at, message: `It depends on ${wanted}, which is missing from this folder. ${cure}` };
    } else if (fitting.every(({ status }) => status === 'deprecated')) {
      const replacement = fitting.find((each) => each.replacement)?.replacement ?? 'another skill';
      yield { at, message: `It depends on ${name}, which is deprecated. Move to ${replacement}.` };
    }
  }
}

function needsOf({ dependencies, implementation, fallback, errors }: Contract): Need[] {
  const stages = implementation.kind === 'steps' ? implementation.stages : [];
  return [
    ...dependencies.map((name, index) => ({ name, at: ['dependencies', index] })),
    ...stages.flatMap((steps, index) =>
      steps
        .flatMap((step) => ('skill' in step ? callsOf(step) : []))
        .map(({ skill, version }) => ({ name: skill, range: version, at: ['steps', index] })),
    ),
    ...fallback.flatMap((each, index) =>
      each.kind === 'skill' ? { name: each.skill, at: ['fallback', index] } : [],
    ),
    ...Object.entries(errors).flatMap(([code, { fallback_skill: name }]) =>
      name ? { name, at: ['errors', code, 'fallback_skill'] } : [],
    ),
  ];
}

/** Each domain is deployed by itself, so another's code will not be there. */
export function* foreignImports({
  folder,
  contract,
  files,
  neighbours,
}: Subject): Generator<Advice> {
  const foreign = neighbours.filter((each) => each.contract.domain !== contract.domain);
  const advice = (at: Advice['at'], domain: string): Advice => ({
    at,
    message: `This imports from the domain ${domain}, which another executor runs. Call its skill from a pipeline, or share the code as a package.`,
  });

  const scripts = files.filter(({ path }) => /\.[cm]?[jt]s$/.test(path));
  for (const { match, at } of matchesIn(scripts, JAVASCRIPT_IMPORT)) {
    const target = resolve(folder, dirname(at.file), match[1] ?? '');
    const owner = foreign.find((each) =>
      foldersOf(each).some((home) => isInside(home, target) && !isInside(home, folder)),
    );
    if (owner) yield advice(at, owner.contract.domain);
  }

  const modules = files.filter(({ path }) => path.endsWith('.py'));
  for (const { match, at } of matchesIn(modules, PYTHON_IMPORT)) {
    const steps = (match[1] ?? '').split('.');
    const owner = foreign.find(({ contract: { domain, name } }) =>
      steps.some((step, index) => step === domain && isForeignModule(steps, index, name)),
    );
    if (owner) yield advice(at, owner.contract.domain);
  }
}

/** `orders.get_order`, `skills.orders` or `..orders`. A bare `orders` may be any package. */
function isForeignModule(steps: string[], domainAt: number, skill: string): boolean {
  return steps[domainAt + 1] === skill || ['', 'skills'].includes(steps[domainAt - 1] ?? '-');
}

/** The skill's folder, and its domain's if it lies in one of that name. */
function foldersOf({ folder, contract }: Subject['neighbours'][number]): string[] {
  const end = folder.lastIndexOf(sep + contract.domain + sep);
  return end < 0 ? [folder] : [folder, join(folder.slice(0, end), contract.domain)];
}

function isInside(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder + sep);
}
