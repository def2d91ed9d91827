import { expect, it } from 'vitest';
import { compareContracts } from '../compare-contracts.js';
import { isBreaking } from '../compare/change.js';
import { attachmentsIn, compileAttachmentMapper } from '../schema/attachments.js';
import { compileInput } from '../schema/compile.js';
import { contractOf, errorsOf, parse } from '../testing/skills.js';

const FRONT = 'name: a\nversion: 1.0.0\ndescription: Reads a file.\neffect: read';
const taking = (schema: string) => contractOf(`${FRONT}\ninput_schema: ${schema}`);
const bounded = (bounds: string) => taking(`{ file: { type: attachment, ${bounds} } }`);

it('is the same in a map of fields and in JSON Schema', () => {
  const written = `{ type: object, required: [file], additionalProperties: false,
    properties: { file: { $ref: 'skillbus:attachment', max_size: 1000 } } }`;
  expect(taking(written).input_schema).toEqual(bounded('max_size: 1kB').input_schema);
});

it('tells a caller that sends a bare id what to send', () => {
  const id = `att_${'0'.repeat(32)}`;
  expect(compileInput(bounded('max_size: 1kB').input_schema)({ file: id })).toMatchObject({
    violations: [{ message: expect.stringContaining(`send {"attachment_id":"${id}"}`) }],
  });
});

it.each([
  ['image/png', 1024, true],
  ['application/pdf', 0, true],
  ['image/png', 1025, false],
  ['text/image/', 1, false],
])('judges a file of %s with %d bytes', (media_type, size, fits) => {
  const { input_schema } = taking(
    `{ files: { type: 'attachment[]', max_size: 1KiB, media_types: [image/*, application/pdf] } }`,
  );
  const files = [{ attachment_id: 'a', name: 'a', media_type, size }];
  expect(compileInput(input_schema)({ files }).ok).toBe(fits);
});

it('is found behind references and branches, and only where the schema has one', () => {
  const { input_schema } = taking(`{ type: object, $defs: { file: { $ref: 'skillbus:attachment' } },
    properties: { list: { items: { anyOf: [{ type: 'null' }, { $ref: '#/$defs/file' }] } } } }`);
  const input = { list: [null, { attachment_id: 'a' }], other: { attachment_id: 'b' } };
  expect(attachmentsIn(compileAttachmentMapper(input_schema), input)).toMatchObject([
    { id: 'a', path: ['list', 1] },
  ]);
});

it.each([
  ['max_size: 1MB', 'max_size: 2MB', false],
  ['max_size: 2MB', 'max_size: 1MB', true],
  ['media_types: [image/*]', 'media_types: [image/*, application/pdf]', false],
  ['media_types: [image/png]', 'media_types: [image/*]', false],
  ['media_types: [image/*, application/pdf]', 'media_types: [image/*]', true],
])('compares %s with %s', (before, after, breaks) => {
  expect(isBreaking(compareContracts(bounded(before), bounded(after)))).toBe(breaks);
});

it.each([
  ['input_schema: { file: { type: attachment, max_size: huge } }', 'is not a size'],
  ['input_schema: { file: { type: attachment, media_types: pdf } }', 'is not a media type'],
  ['input_schema: { file: { type: attachment, max_bytes: 5 } }', 'Use `max_size`'],
  [
    'input_schema: { file: attachment }\nhttp: { method: POST, url: "https://a.example" }',
    'multipart or raw',
  ],
  ['http: { url: "https://a.example", receive: attachment }', '`output_schema: attachment`'],
])('refuses %s', (keys, cure) => {
  const files = keys.includes('http:') ? {} : undefined;
  expect(errorsOf(parse(`${FRONT}\n${keys}`, files))).toEqual([expect.stringContaining(cure)]);
});
