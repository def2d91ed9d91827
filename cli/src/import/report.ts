import type { Import, NeededConnection, Revision } from '#authoring/importers';
import { counted } from '#authoring/text';
import { print, type Tone } from '../terminal/output.js';
import { shellQuote } from '../terminal/shell-quote.js';

const MAX_LISTED = 5;
const PREFIXES = { variable: 'SKILLBUS_VAR_', secret: 'SKILLBUS_SECRET_' };

const STATUSES = {
  added: ['+', 'green', ''],
  updated: ['~', 'green', ''],
  unchanged: ['=', 'dim', ''],
  held: ['!', 'yellow', 'Its contract would change. If that is right, import again with --accept.'],
  gone: ['-', 'yellow', 'The source no longer has it. Its folder is left for you to retire.'],
  refused: ['✗', 'red', ''],
} satisfies Record<string, [mark: string, tone: Tone, remark: string]>;

export interface Outcome extends Partial<Omit<Revision, 'files'>> {
  id: string;
  name: string;
  path: string;
  status: keyof typeof STATUSES;
  reason?: string;
  /** The permission that the import has given to a new skill. */
  permission?: string;
  notes: string[];
}

export interface Report extends Pick<Import, 'skipped' | 'settings' | 'connections' | 'advice'> {
  ok: boolean;
  skills: Outcome[];
}

export function printReport(
  report: Report,
  { out, dryRun }: { out: string; dryRun?: boolean },
): void {
  const { skills, skipped, settings, connections = [], advice } = report;
  for (const skill of skills) printOutcome(skill);
  section(
    'Not imported:',
    skipped.map(({ id, reason }) => `${id}: ${reason}`),
    'yellow',
  );
  section('Not carried over, or carried differently:', groupedNotes(skills));
  section(
    'Set these for the executor (for "skillbus dev", in the .env of the folder that it serves):',
    settings.map(({ kind, name, about }) => `${PREFIXES[kind]}${name}  ${about}`),
  );
  section(
    "The skills use each end user's own account. Check these addresses, and have an admin run:",
    connections.map(commandFor),
  );
  section(
    'Give these permissions to the keys that may call the new skills ("skillbus keys create --permissions"):',
    [...new Set(skills.flatMap(({ permission }) => permission ?? []))],
  );
  if (advice) print(`\n${advice}`);

  const counts = Object.keys(STATUSES).flatMap((status) => {
    const { length } = skills.filter((skill) => skill.status === status);
    return length > 0 ? `${length} ${status}` : [];
  });
  const summary = [...counts, `${skipped.length} not imported`].join(', ');
  print(
    `\n${counted(skills.length, 'skill')} in ${out}: ${summary}.${dryRun ? ' Nothing was written.' : ''}`,
  );
}

/** A word in capitals stands for what the source does not say. */
function commandFor(connection: NeededConnection): string {
  const { name, authorize_url, token_url, revoke_url, register_url, resource } = connection;
  const options = {
    'authorize-url': authorize_url ?? 'URL',
    'token-url': token_url ?? 'URL',
    'revoke-url': revoke_url,
    ...(register_url ? { 'register-url': register_url } : { 'client-id': 'ID' }),
    hosts: connection.hosts.join() || 'HOST',
    scopes: connection.scopes.join(),
    resource,
  };
  const words = Object.entries(options).flatMap(([flag, value]) =>
    value ? [`--${flag}`, value] : [],
  );
  return ['skillbus', 'connections', 'add', name, ...words].map(shellQuote).join(' ');
}

function printOutcome(outcome: Outcome): void {
  const { name, status, version, reason, updated = [], changes = [], conflicts = [] } = outcome;
  if (status === 'unchanged' && conflicts.length === 0) return;
  const [mark, tone, remark] = STATUSES[status];
  print([mark, name, version, reason ?? remark].filter(Boolean).join(' '), tone);
  for (const line of updated) print(`    ${line}`);
  for (const { severity, message } of changes) {
    if (severity !== 'compatible') print(`    ${severity}: ${message}`, 'red');
  }
  for (const conflict of conflicts) print(`    ${conflict}`, 'yellow');
}

/** One remark often holds for most of an API. */
function groupedNotes(skills: Outcome[]): string[] {
  const names = new Map<string, string[]>();
  for (const { name, notes } of skills) {
    for (const note of notes) names.set(note, [...(names.get(note) ?? []), name]);
  }
  return [...names].map(([note, all]) => {
    const more = all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : '';
    return `${note} (${all.slice(0, MAX_LISTED).join(', ')}${more})`;
  });
}

function section(title: string, lines: string[], tone?: Tone): void {
  if (lines.length > 0) print(`\n${title}`, 'bold');
  for (const line of lines) print(`  ${line}`, tone);
}
