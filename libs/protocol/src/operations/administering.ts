import type { BackupPage, RestoreRequest, RestoreResult } from '../backup.js';
import type { Guard, SetGuardRequest } from '../guards.js';
import type { GapReport, GapsRequest, SearchRule, SetRuleRequest } from '../search.js';
import { type Operation, operation } from './operation.js';

/** Each answers with all the rules. */
function ruleOperation<Request>(summary: string): Operation<Request, { rules: SearchRule[] }> {
  return { service: 'registry', roles: ['admin'], repeatable: true, summary };
}

/** Settings of the whole mesh, and its backup. */
export const ADMINISTERING = {
  'guards.set': operation<SetGuardRequest, { guards: Guard[] }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'Name the skill that must allow each call in a domain, or remove it.',
  }),
  'guards.list': operation<Record<string, never>, { guards: Guard[] }>({
    service: 'registry',
    roles: ['publisher'],
    repeatable: true,
    summary: 'The guard of each domain that has one.',
  }),
  'rules.list': ruleOperation<Record<string, never>>('The rules that steer search.'),
  'rules.set': ruleOperation<SetRuleRequest>('Add or replace a rule of search.'),
  'rules.remove': ruleOperation<{ name: string }>('Remove a rule of search.'),
  gaps: operation<GapsRequest, GapReport>({
    service: 'audit',
    roles: ['admin'],
    repeatable: true,
    summary: 'The searches that found nothing, or needed a question.',
  }),
  backup: operation<{ after?: string }, BackupPage>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'One page of everything that the registry stores.',
  }),
  restore: operation<RestoreRequest, { results: RestoreResult[] }>({
    service: 'registry',
    roles: ['admin'],
    repeatable: true,
    summary: 'Put entries of a backup into the registry.',
  }),
};
