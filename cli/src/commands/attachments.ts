import { pipeline } from 'node:stream/promises';
import { Command } from '@commander-js/extra-typings';
import { saveAs, saveIn, uploadFile } from '../calls/files.js';
import { type JsonOption, print, printJson } from '../terminal/output.js';
import { withClient } from '../with-client.js';

const USER = ['--user <id>', 'the end user that it belongs to'] as const;

export const attachmentsCommand = new Command('attachments').description(
  'upload, download and delete the files of calls',
);

attachmentsCommand
  .command('upload')
  .description("upload a file, and print its attachment's id")
  .argument('<file>')
  .option('--type <media-type>', "default: the type of the file's extension")
  .option(...USER)
  .action(async (path, options: JsonOption & { user?: string; type?: string }) => {
    const attachment = await withClient((client) => uploadFile(client, path, options));
    if (options.json) printJson(attachment);
    else print(attachment.attachment_id);
  });

attachmentsCommand
  .command('download')
  .description('save an attachment in this folder, under its own name')
  .argument('<id>')
  .option('--out <file>', 'where to save it, or - for standard output')
  .option(...USER)
  .action((id, { out, user, json }: JsonOption & { out?: string; user?: string }) =>
    withClient(async (client) => {
      const file = await client.attachments.download(id, { user });
      if (out === '-') return pipeline(file.body, process.stdout, { end: false });
      if (out !== undefined) await saveAs(out, file);
      const path = out ?? (await saveIn('.', file));
      if (json) printJson({ path });
      else print(`Saved ${path}`);
    }),
  );

attachmentsCommand
  .command('delete')
  .description('delete an attachment before it expires')
  .argument('<id>')
  .option(...USER)
  .action(async (id, { user, json }: JsonOption & { user?: string }) => {
    await withClient((client) => client.attachments.delete(id, { user }));
    if (json) printJson({ deleted: id });
    else print(`Deleted ${id}.`);
  });
