import type { Versions } from '../compare/difference.js';
import { type Contract, DEFAULT_DOMAIN } from '../contract.js';
import { quoteAll } from '../messages.js';
import type { Entry } from '../reading/entry.js';
import {
  CONNECTION_NAME,
  DOMAIN,
  HOST,
  HOST_PATH,
  PERMISSION,
  SETTING_NAME,
} from '../reading/syntax.js';
import { readBoolean, readTexts } from '../reading/values.js';
import { namesIn, templatesOf } from '../template.js';
import { APPROVAL_FIELD } from './approval.js';
import { readConnection } from './connection.js';
import { type Fields, gains, loses, type Read, type SkillReader } from './field.js';
import { boolean, choice, text, texts } from './value-types.js';

export const ACCESS_FIELDS = {
  domain: {
    description: 'The domain whose executor runs the skill: up to 64 letters, digits, `_` and `-`.',
    ...text(DOMAIN),
    default: DEFAULT_DOMAIN,
    change: { area: 'behaviour', weakens: ['domain', gains(({ domain }) => [domain])] },
  },
  permissions: {
    description:
      'A key needs all of these to call the skill, such as `[order:read]`. No wildcards.',
    wrongNames: ['perms', 'required_permissions'],
    schema: texts(PERMISSION).schema,
    // A map is another tool's setting. A faulty list is never ignored: that would leave the skill open.
    read: (entry) => readTexts(entry.isMap ? entry : entry.strictly(), PERMISSION),
    change: {
      area: 'access',
      breaks: newPermissions,
      weakens: ['permissions', loses(({ permissions }) => permissions)],
    },
  },
  internal: {
    description:
      'Hides the skill from agents, so that [only other skills call it](access.md#internal-skills).',
    schema: boolean.schema,
    read: (entry) => (boolean.read(entry) ? true : undefined),
    defaultText: '`false`',
    isCommon: true,
    wrongNames: ['internal_only', 'is_internal'],
    change: {
      area: 'access',
      breaks: ({ after }) => after.internal === true && 'agents will no longer be able to call it',
      weakens: ['internal', ({ before, after }) => before.internal === true && !after.internal],
    },
  },
  requires_user: {
    description: 'Refuses calls that name no end user in `On-Behalf-Of`.',
    schema: boolean.schema,
    read: readRequiresUser,
    defaultText: '`true` with a `connection`, otherwise `false`',
    change: {
      area: 'access',
      breaks: ({ after }) => after.requires_user && 'calls that name no end user will be refused',
      weakens: ['end_user', ({ before, after }) => before.requires_user && !after.requires_user],
    },
  },
  risk: {
    description:
      'A high-risk skill is published disabled, and an operator approves each call. The end user confirms a write first.',
    ...choice('normal', 'high'),
    default: 'normal',
    wrongNames: ['risk_level'],
    change: {
      area: 'access',
      breaks: ({ after }) => after.risk === 'high' && 'every call will wait for an operator',
      weakens: ['risk', ({ before, after }) => before.risk === 'high' && after.risk !== 'high'],
    },
  },
  approval: APPROVAL_FIELD,
  connection: {
    description:
      "The [connection](../guides/connections.md) at which the skill uses each end user's own account.",
    schema: text(CONNECTION_NAME).schema,
    read: readConnection,
    isCommon: true,
    change: {
      area: 'access',
      breaks: ({ after: { connection } }) =>
        connection !== undefined && `each end user will first have to connect ${connection}`,
      weakens: ['sandbox', gains(({ connection }) => (connection ? [connection] : []))],
    },
  },
  secrets: {
    description:
      "The executor's secrets that a handler gets in `ctx.secrets`. Those that `http` or `mcp` name are added.",
    schema: texts(SETTING_NAME).schema,
    read: readSettingNames('secret'),
    change: { area: 'access', weakens: ['sandbox', gains(({ secrets }) => secrets)] },
  },
  variables: {
    description:
      "The executor's variables that a handler gets in `ctx.variables`. Those that `http`, `mcp`, `network` or `files` name are added.",
    schema: texts(SETTING_NAME).schema,
    read: readSettingNames('variable'),
    change: { area: 'access', weakens: ['sandbox', gains(({ variables }) => variables)] },
  },
  network: {
    description: 'The [hosts](sandbox.md#network) that a handler may connect to.',
    ...texts(HOST),
    change: { area: 'access', weakens: ['sandbox', gains(({ network }) => network)] },
  },
  files: {
    description:
      'The [paths](sandbox.md#files) outside its folder that a handler may read. Add `:rw` to let it write.',
    ...texts(HOST_PATH),
    change: { area: 'access', weakens: ['sandbox', gains(({ files }) => files)] },
  },
} satisfies Partial<Fields>;

function readRequiresUser(entry: Entry, skill: SkillReader): boolean {
  const hasConnection = skill.get('connection') !== undefined;
  const written = readBoolean(entry);
  if (hasConnection && written === false) {
    entry.refuse("cannot be false, as `connection` uses an end user's account. Remove it.");
  }
  return written ?? hasConnection;
}

/** The names that are listed, and those that other fields use as placeholders. */
function readSettingNames(kind: 'secret' | 'variable'): Read<string[]> {
  return (entry, skill) => {
    const templates = templatesOf(skill.get('implementation'));
    if (kind === 'variable') templates.unshift(...skill.get('network'), ...skill.get('files'));
    return [...new Set([...readTexts(entry, SETTING_NAME), ...namesIn(templates, kind)])];
  };
}

function newPermissions({ before, after }: Versions<Contract>): string | false {
  const added = after.permissions.filter((permission) => !before.permissions.includes(permission));
  return added.length > 0 && `keys without ${quoteAll(added)} will be refused`;
}
