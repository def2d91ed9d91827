import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Json } from '#json';
import { type Attachment, findAttachments } from '#protocol';
import { useTask } from '../../api/actions.js';
import { saveAttachment } from '../../api/attachments.js';
import { Button, ErrorNote } from '../../ui/index.js';
import { useText } from './text.js';

/** A button for each file in an output. */
export function Downloads({ output, user }: { output: Json; user?: string }): ReactNode {
  return findAttachments(output).map((file) => (
    <DownloadButton key={file.attachment_id} file={file} user={user} />
  ));
}

function DownloadButton({ file, user }: { file: Attachment; user?: string }): ReactNode {
  const text = useText();
  const save = useTask((wanted: Attachment) => saveAttachment(wanted, user));
  return (
    <>
      <div className="row">
        <Button icon={Download} busy={save.isPending} onClick={() => save.run(file)}>
          {text.download(file.name)}
        </Button>
      </div>
      {save.error && <ErrorNote error={save.error} />}
    </>
  );
}
