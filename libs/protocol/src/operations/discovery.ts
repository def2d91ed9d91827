import { z } from 'zod';
import type { Inspection } from '../inspection.js';
import { ROLES } from '../keys.js';
import type { CatalogUpdate, SkillDescription, SkillFile, SkillList } from '../skills.js';
import { TOOL_FORMATS } from '../tools.js';
import { list, longPoll, paging, text } from './fields.js';
import { operation, output } from './operation.js';

const common = { service: 'router', roles: ROLES, repeatable: true } as const;

const skill = {
  name: text().describe("The skill's name."),
  version: text().optional().describe('An exact version or a semver range.'),
};

export const DISCOVERY = {
  list: operation({
    ...common,
    summary: 'List the skills that this key may see.',
    request: {
      ...paging,
      domain: text().optional().describe("Only this domain's skills."),
      names: list(z.string()).optional().describe('Only these skills.'),
      takes_attachments: z.literal(true).optional().describe('Only the skills that take a file.'),
      mode: z.literal('job').optional().describe('Only the skills that run as jobs.'),
      contracts: z.boolean().optional().describe("Add each skill's `contract`, as in `describe`."),
      tools: z
        .enum(TOOL_FORMATS)
        .optional()
        .describe('Add each skill as a `tool` for this provider: `{definition, wrapped}`.'),
    },
    output: output<SkillList>(
      '`{skills, catalog_fingerprint, next?, warning?}`. With `contracts` or `tools`, a page ends ' +
        'at about 1 MiB. `warning` is set if there are more tools than the provider accepts.',
    ),
  }),

  describe: operation({
    ...common,
    summary: "Get one skill's contract. The `Skill-Version` header can replace `version`.",
    request: skill,
    output: output<SkillDescription>('The contract as an agent sees it, with its `fingerprint`.'),
  }),

  inspect: operation({
    ...common,
    summary: 'Get a contract in a form for people to read.',
    request: {
      ...skill,
      against: text()
        .optional()
        .describe("For the skill's publishers: another version, from which to list the changes."),
    },
    output: output<Inspection>(
      "`{skill, input, output?, internals?}`. Only the skill's publishers get `internals`.",
    ),
  }),

  'files.read': operation({
    ...common,
    summary: 'Read one file of a skill that has only instructions.',
    request: { ...skill, path: text(1024).describe("The file's path in the skill's folder.") },
    output: output<SkillFile>('`{path, text}`, or `{path, base64}` for a binary file.'),
  }),

  'catalog.follow': operation({
    ...common,
    summary: 'Wait for the list of skills to change.',
    request: longPoll,
    output: output<CatalogUpdate>('`{after, changed}`, where `after` is a catalog fingerprint.'),
  }),
};
