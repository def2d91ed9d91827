import type { Json, JsonObject } from '#json';

const list = (text: string): string[] => text.trim().split(/\s+/);

export const NOUNS = list(`
  account address alert appointment asset backup batch booking budget campaign carrier certificate
  claim comment contact contract coupon credit customer dashboard delivery deployment device
  discount dispute document employee estimate expense forecast incident inspection invoice lead
  ledger licence listing loan meeting member message mortgage order parcel patient payment payout
  permit policy prescription product project quote receipt refund report reservation review route
  salary schedule sensor shift shipment subscription supplier survey task tenant ticket timesheet
  transfer vehicle visit voucher warehouse warranty`);

export const VERBS = list(`
  get list find count check compare describe estimate export inspect match preview rank review
  search summarise trace track validate verify`);

export const ADJECTIVES = list(`
  active annual approved archived cancelled closed confirmed current daily delayed disputed domestic
  draft expired external failed foreign internal late monthly open overdue paid partial pending
  planned private recent recurring regional rejected shared signed urgent verified weekly`);

export const SYLLABLES = list(`
  al an ar bel bra cor da del en fa fin gal hel in jo ka kin lu ma mer no or pa pel qui ra ren sa
  sol ta tor ul va ven wil xa yo zen`);

/** Fields as APIs have them: a name's ending, a schema and a value that fits. */
export const FIELDS: [suffix: string, schema: JsonObject, value: Json][] = [
  ['name', { type: 'string', minLength: 1, maxLength: 120 }, 'Northern branch'],
  ['note', { type: 'string', maxLength: 2000 }, 'Leave it at the front desk.'],
  ['count', { type: 'integer', minimum: 0, maximum: 1000 }, 12],
  ['limit', { type: 'integer', minimum: 1, maximum: 100, default: 20 }, 50],
  ['reference', { anyOf: [{ type: 'string' }, { type: 'null' }], default: null }, 'R-17'],
  ['amount', { type: 'number', minimum: 0 }, 129.5],
  ['included', { type: 'boolean' }, true],
  ['date', { type: 'string', format: 'date' }, '2026-03-14'],
  ['changed_at', { type: 'string', format: 'date-time' }, '2026-03-14T09:30:00Z'],
  ['email', { type: 'string', format: 'email' }, 'desk@example.com'],
  ['currency', { type: 'string', pattern: '^[A-Z]{3}$' }, 'EUR'],
  ['labels', { type: 'array', items: { type: 'string' }, maxItems: 20 }, ['north', 'retail']],
  [
    'period',
    {
      type: 'object',
      properties: { from: { type: 'integer' }, to: { type: 'integer' } },
      required: ['from', 'to'],
    },
    { from: 2024, to: 2026 },
  ],
];
