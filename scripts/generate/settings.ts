// A declaration that is tagged `@settings Section` gives that section's rows: one for each of its
// properties that has a comment. `@default` says in words what the schema cannot.
import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { globSync } from 'tinyglobby';
import { z } from 'zod';
import { MeshKeyConfig } from '#mesh-state';
import { MEBIBYTE } from '#protocol';
import { variableFor } from '#service-kit';
import { AuditConfig } from '../../services/audit/src/audit.config.js';
import { ExecutorConfig } from '../../services/executor/src/config.js';
import { McpConfig } from '../../services/executor/src/mcp/config.js';
import { GatewayConfig } from '../../services/gateway/src/gateway.config.js';
import { RegistryConfig } from '../../services/registry/src/registry.config.js';
import { AttachmentConfig } from '../../services/router/src/attachments/attachment.config.js';
import { RouterConfig } from '../../services/router/src/router.config.js';
import { table } from './markdown.js';
import { withRegions } from './regions.js';

const SCHEMAS = new Map<string, z.ZodType>(
  [
    AuditConfig,
    ExecutorConfig,
    GatewayConfig,
    McpConfig,
    MeshKeyConfig,
    AttachmentConfig,
    RegistryConfig,
    RouterConfig,
  ].flatMap(({ schema }) => Object.entries(schema.shape)),
);

export function settingsReference(): Promise<Record<string, string>> {
  const declared = globSync('{cli,libs/*,services/*}/src/**/*.ts').sort().flatMap(declaredIn);
  const [missing] = [...SCHEMAS.keys()].filter((key) => !declared.some(({ name }) => name === key));
  if (missing) throw new Error(`The setting ${missing} needs a comment that describes it.`);

  const regions = declared.map(({ section }) => {
    const rows = declared.filter((each) => each.section === section).map(rowOf);
    return [
      section,
      `## ${section}\n\n${table(['Variable', 'Default', 'Meaning'], rows)}`,
    ] as const;
  });
  return withRegions('docs/reference/configuration.md', new Map(regions));
}

function declaredIn(path: string) {
  const text = readFileSync(path, 'utf8');
  if (!text.includes('@settings')) return [];
  const { statements } = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  return statements.flatMap((statement) => {
    const section = tagOf(statement, 'settings');
    return section ? commentedIn(statement).map((setting) => ({ section, ...setting })) : [];
  });
}

function commentedIn(parent: ts.Node): { name: string; text: string; inWords?: string }[] {
  return parent.getChildren().flatMap((node) => {
    const isProperty = ts.isPropertyAssignment(node) || ts.isTypeElement(node);
    const text = ts.getTextOfJSDocComment(node.getChildren().find(ts.isJSDoc)?.comment);
    if (!isProperty || !text) return commentedIn(node);
    // An index signature has no name. It stands for all the variables with one prefix.
    const name = node.name?.getText() ?? node.getText().replace(/.*`(\w+)\$.*/, '$1<NAME>');
    return [{ name, text, inWords: tagOf(node, 'default') }];
  });
}

function tagOf(node: ts.Node, name: string): string | undefined {
  const tag = ts.getJSDocTags(node).find(({ tagName }) => tagName.text === name);
  return ts.getTextOfJSDocComment(tag?.comment);
}

function rowOf({ name, text, inWords }: ReturnType<typeof commentedIn>[number]): string[] {
  const schema = SCHEMAS.get(name);
  if (!schema) return [`\`${name}\``, inWords ?? 'none', text];
  const json = z.toJSONSchema(schema, { unrepresentable: 'any' });
  const size = (value: unknown): string => {
    const mebibytes = name.endsWith('Bytes') && Number(value) / MEBIBYTE;
    return `\`${String(value)}\`${Number.isInteger(mebibytes) ? ` (${mebibytes} MiB)` : ''}`;
  };
  const isNone = [json.default].flat().join() === '';
  const fallback = schema.safeParse(undefined).success ? 'none' : 'required';
  const { enum: choices, minimum, maximum } = json;
  const limits = [
    choices && `One of ${choices.map(size).join(', ')}.`,
    minimum !== undefined && `From ${size(minimum)}`,
    maximum !== undefined && (maximum < Number.MAX_SAFE_INTEGER ? `to ${size(maximum)}.` : 'up.'),
  ];
  return [
    `\`${variableFor(name)}\``,
    inWords ?? (isNone ? fallback : size(json.default)),
    [text, ...limits].filter(Boolean).join(' '),
  ];
}
