import { Command, Option } from '@commander-js/extra-typings';
import { counted } from '#authoring/text';
import type { OptionsOf } from '../arguments.js';
import { saveFile } from '../save-file.js';
import { print, printJson } from '../terminal/output.js';

export const typesCommand = new Command('types')
  .description('write TypeScript or Python types for handlers and callers')
  .argument('[dir]', 'a folder of skills (default: the skills that your key sees in the mesh)')
  .option('--out <file>', 'such as skills.d.ts or skill_types.py (default: print them)')
  .addOption(
    new Option('--lang <language>', "default: by the file's name, or typescript").choices([
      'typescript',
      'python',
    ]),
  )
  .addOption(
    new Option('--package <name>', 'for TypeScript, the package that your program imports')
      .choices(['skillbus', '@skillbus/client'])
      .default('skillbus'),
  );

type Options = OptionsOf<typeof typesCommand>;

typesCommand.action(writeTypes);

async function writeTypes(dir: string | undefined, options: Options): Promise<void> {
  const { lang, out, json } = options;
  const { findSkills } = await import('../find-typed-skills.js');
  const { declare, renderPython, renderTypeScript } = await import('#authoring/codegen');
  const language = lang ?? (/\.pyi?$/.test(out ?? '') ? 'python' : 'typescript');
  const render = language === 'python' ? renderPython : renderTypeScript;

  const skills = await findSkills(dir);
  const source = render(declare(skills), options.package);
  if (out !== undefined) await saveFile(out, source);
  if (json) printJson({ language, skills: skills.map(({ name }) => name), file: out, source });
  else if (out === undefined) print(source.trimEnd());
  else print(`Wrote the types of ${counted(skills.length, 'skill')} to ${out}.`);
}
