import { type Files, type MockUpstream, startUpstream } from '../support/index.js';
import { skill } from '../support/skill.js';

export const LOGO = Uint8Array.of(0x89, 0x50, 0, 0xff);

export interface Upstream extends MockUpstream {
  /** How often a write with this note has arrived. */
  writes(note: string): number;
}

/** Answers with the body that it was sent, except where the path says otherwise. */
export async function startEcho(): Promise<Upstream> {
  const writes = (note: string): number =>
    upstream.requests.filter(({ body }) => body.includes(`"${note}"`)).length;
  const upstream = await startUpstream(({ url, body }, response) => {
    if (url === '/down') return response.writeHead(500).end();
    if (url === '/sizes') return ['S', 'M'];
    if (url === '/never') return undefined;
    if (url.startsWith('/count/')) return writes(url.slice('/count/'.length));
    return JSON.parse(body || '{}') as unknown;
  });
  return { ...upstream, writes };
}

export function skillsAt({ url }: MockUpstream): Files {
  const post = (path: string) => ({ http: { method: 'POST', url: url + path } });
  const note = { effect: 'write', input_schema: { note: 'string' } };
  return {
    ...skill('weigh_parcel', {
      description: 'Weigh a parcel on the warehouse scale.',
      examples: [{ say: 'How heavy is this parcel?', input: { amount: 1, unit: 'kg' } }],
      ...post('/echo'),
      input_schema: {
        type: 'object',
        properties: { amount: { type: 'number' }, unit: { $ref: '#/$defs/unit' } },
        required: ['amount', 'unit'],
        additionalProperties: false,
        $defs: { unit: { enum: ['kg', 'lb'] } },
      },
      output_schema: { amount: 'number', unit: 'string' },
    }),
    ...skill('list_sizes', {
      ...post('/sizes'),
      output_schema: {
        type: 'array',
        items: { $ref: '#/$defs/size' },
        $defs: { size: { type: 'string' } },
      },
    }),
    ...skill(
      'add_up',
      { input_schema: { type: 'array', items: { type: 'number' } } },
      '(numbers) => numbers.reduce((a, b) => a + b, 0)',
    ),
    ...skill('get_rate', {
      ...post('/down'),
      output_schema: { rate: 'number' },
      fallback: { value: { rate: 1 } },
    }),
    ...skill('save_note', { ...note, ...post('/echo') }),
    ...skill('save_slowly', { ...note, ...post('/never'), timeout_ms: 300 }),
    ...skill('pay_out', { ...note, ...post('/echo'), approval: 'operator' }),
    ...skill('read_salaries', { ...post('/echo'), permissions: ['hr:read'] }),
    'style/SKILL.md':
      '---\nname: House_Style\ndomain: writing\ndescription: How we write.\nlicense: MIT\n---\nRead the references.\n',
    'style/references/语气 guide.md': 'Be brief.\n',
    'style/assets/logo.png': LOGO,
  };
}
