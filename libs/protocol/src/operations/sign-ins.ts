import { ROLES } from '../keys.js';
import type { SignIn } from '../sign-ins.js';
import { paging, text } from './fields.js';
import { operation, output } from './operation.js';

const forAnyone = { service: 'registry', roles: ROLES, repeatable: true } as const;

export const SIGN_INS = {
  'sign_ins.list': operation({
    ...forAnyone,
    summary: "List the MCP clients that people have signed in to: one's own, or all for an admin.",
    request: { user: text().optional().describe("Only this person's, by name."), ...paging },
    output: output<{ sign_ins: SignIn[]; next?: string }>('`{sign_ins, next?}`.'),
  }),

  'sign_ins.revoke': operation({
    ...forAnyone,
    summary: "End one sign-in of an MCP client, or all of a person's.",
    request: { sign_in: text().describe("A sign-in's id, or a person's name.") },
    output: output<{ sign_ins: SignIn[] }>('`{sign_ins}`: those that were ended.'),
  }),
};
