import { expect, it } from 'vitest';
import { contractOf } from '../../../contract/src/testing/skills.js';
import { declare } from './declarations.js';
import { renderTypeScript } from './typescript.js';

it("types an attachment as an id for the caller, and as the whole value for the skill's handler", () => {
  const contract = contractOf(`
name: scan
version: 1.0.0
description: Reads a scan.
effect: read
input_schema: { file: { type: attachment, media_types: [application/pdf] } }`);
  const text = renderTypeScript(declare([{ ...contract, kind: 'javascript' }]), 'skillbus');
  expect(text).toMatch(/type ScanInputFile = \{[^}]*media_type\?: string;/);
  expect(text).toMatch(/type ScanHandlerInputFile = \{[^}]*media_type: string;/);
});
