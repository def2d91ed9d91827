import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Argument, Command } from '@commander-js/extra-typings';
import type { Skillbus } from '#client';
import { clientConfig } from '#client/config';
import { type SkillDescription, TOOL_FORMATS, type ToolFormat } from '#protocol';
import type { OptionsOf } from '../arguments.js';
import { warnOfEmptyDomains } from '../check-domains.js';
import { CliError } from '../failure.js';
import { saveFile } from '../save-file.js';
import { note, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

type Format = ToolFormat | 'prompt' | 'openapi' | 'skills';

const FORMATS: Format[] = [...TOOL_FORMATS, 'prompt', 'openapi', 'skills'];

export const exportCommand = new Command('export')
  .description('write skills as tool definitions, a prompt, OpenAPI or Agent Skills folders')
  .addArgument(new Argument('<format>').choices(FORMATS))
  .argument('[names...]', 'only these skills')
  .option('--domain <name>', "only this domain's")
  .option('--out <path>', 'the file to write; for skills, the folder to fill')
  .option('--server <url>', "for openapi, the gateway's address (default: SKILLBUS_URL, if HTTP)");

type Options = OptionsOf<typeof exportCommand>;

exportCommand.action((format, names, options) =>
  withClient(async (client) => {
    const skills = await chooseSkills(client, names, options);
    if (format === 'skills') await writeFolders(client, skills, options);
    else await emit(await documentOf(format, skills, options), options);
  }),
);

async function chooseSkills(
  client: Skillbus,
  names: string[],
  { domain }: Options,
): Promise<SkillDescription[]> {
  await warnOfEmptyDomains(client, domain);
  const listed = await client.list({
    domain,
    names: names.length > 0 ? names : undefined,
    contracts: true,
  });
  const absent = names.filter((name) => !listed.some((skill) => skill.name === name));
  if (absent.length > 0 || listed.length === 0) {
    const what = absent.length > 0 ? `no skill named ${absent.join(' or ')}` : 'no skills';
    const where = domain === undefined ? '' : ` in the domain ${domain}`;
    throw new CliError(`This key sees ${what}${where}. "skillbus list" shows what it does see.`);
  }
  return listed.flatMap(({ contract }) => contract ?? []);
}

async function documentOf(
  format: Exclude<Format, 'skills'>,
  skills: SkillDescription[],
  { server }: Options,
): Promise<string | object> {
  const { openApiDocument, promptIndex, toolDefinition, toolLimitWarning } =
    await import('#tool-formats');
  if (format === 'prompt') return promptIndex(skills);
  if (format === 'openapi') {
    const { url } = clientConfig();
    return openApiDocument(skills, server ?? (url.startsWith('http') ? url : undefined));
  }
  const warning = toolLimitWarning(skills.length, format);
  if (warning) note(`${warning} Name some, or use --domain.`, 'yellow');
  return skills.map((skill) => toolDefinition(skill, format));
}

async function emit(document: string | object, { out, json }: Options): Promise<void> {
  const isText = typeof document === 'string';
  const text = isText ? document : JSON.stringify(document, null, 2);
  if (out !== undefined) {
    await saveFile(out, `${text}\n`);
    report([out], json);
  } else if (json) printJson(isText ? { prompt: document } : document);
  else print(text);
}

async function writeFolders(
  client: Skillbus,
  skills: SkillDescription[],
  { out, json }: Options,
): Promise<void> {
  if (out === undefined) throw new CliError('Say where the folders go, with --out DIR.');
  const { agentSkillFolders } = await import('#tool-formats');
  const { agentSkills } = await import('#tools');
  const paths = [...agentSkillFolders(skills.map(({ name }) => name)).values()].map((folder) =>
    join(out, folder),
  );
  // It may be someone's own skill, or the very folder that this one was published from.
  const taken = paths.find(existsSync);
  if (taken)
    throw new CliError(
      `${taken} exists, so nothing was written. Remove it, or give another --out.`,
    );

  for await (const { folder, files } of agentSkills(client, skills)) {
    for (const [path, content] of Object.entries(files))
      await saveFile(join(out, folder, path), content);
  }
  report(paths, json);
}

function report(written: string[], json: boolean | undefined): void {
  if (json) printJson({ written });
  else print(written.map((path) => `Wrote ${path}`).join('\n'));
}
