import { callStepsOf, type Contract } from '#contract';
import { skillsNeededBy } from '#mesh-state';
import type { SkillLink } from '#protocol';

const MAX_DEPTH = 5;

type LinksBySkill = Map<string, SkillLink[]>;

export function linksOf(contract: Contract): SkillLink[] {
  const steps = callStepsOf(contract);
  return [...new Set(skillsNeededBy(contract))].map((name) => {
    if (steps.some(({ skill }) => skill === name)) return { name, via: 'step' };
    if (steps.some(({ undo }) => undo?.skill === name)) return { name, via: 'undo' };
    return { name, via: contract.dependencies.includes(name) ? 'dependency' : 'fallback' };
  });
}

/** Two skills have one link, however many of their versions make it. */
export function linkGraphOf(contracts: Contract[]): Record<'uses' | 'usedBy', LinksBySkill> {
  const uses: LinksBySkill = new Map();
  const usedBy: LinksBySkill = new Map();
  for (const contract of contracts) {
    for (const { name, via } of linksOf(contract)) {
      if (uses.get(contract.name)?.some((known) => known.name === name)) continue;
      append(uses, contract.name, { name, via });
      append(usedBy, name, { name: contract.name, via });
    }
  }
  return { uses, usedBy };
}

/** Goes on through each `open` skill once, breadth first, so a tree is never larger than its graph. */
export function treeFrom(root: string, graph: LinksBySkill, open: Set<string>): SkillLink[] {
  const branchesOf = (name: string) => (graph.get(name) ?? []).map((link) => ({ ...link }));
  const tree = branchesOf(root);
  const walked = new Set([root]);
  let level = tree;
  for (let depth = 1; depth < MAX_DEPTH; depth++) {
    for (const link of level) {
      if (walked.has(link.name) || !open.has(link.name) || !graph.has(link.name)) continue;
      walked.add(link.name);
      link.further = branchesOf(link.name);
    }
    level = level.flatMap(({ further = [] }) => further);
  }
  return tree;
}

function append(graph: LinksBySkill, name: string, link: SkillLink): void {
  const links = graph.get(name) ?? [];
  links.push(link);
  graph.set(name, links);
}
