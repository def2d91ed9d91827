import { createContext, type ReactNode, use, useEffect, useRef } from 'react';
import { stringsIn } from '#json';
import { useTask } from '../api/actions.js';
import { uploadAttachment } from '../api/attachments.js';
import { isRecord, readJson } from '../api/exact-json.js';
import { useMeshText } from '../i18n/mesh-text.js';
import { ErrorNote, Field } from '../ui/index.js';
import { PartLabel, type PartProps } from './part.js';
import { useText } from './text.js';

/** The end user that a form's files are uploaded for. */
export const FileOwner = createContext<string | undefined>(undefined);

/** Uploads a file as soon as it is chosen, and fills in its attachment. */
export function FileControl(part: PartProps): ReactNode {
  const { shape, pointer, draft, violations } = part;
  const text = useText();
  const meshText = useMeshText();
  const user = use(FileOwner);
  const upload = useTask((file: File) => uploadAttachment(file, user));
  // Other fields may be filled in during the upload, and an older `onChange` would undo that.
  const latest = useRef(part);
  useEffect(() => {
    latest.current = part;
  });

  const value = readJson(draft.text ?? '');
  const name = isRecord(value) ? (value.name ?? value.attachment_id) : undefined;
  const state = upload.isPending ? text.uploading : typeof name === 'string' && text.uploaded(name);
  const violation = violations.find(({ path }) => `${path}/`.startsWith(`${pointer}/`));
  const choose = (file?: File) => {
    part.onChange({});
    if (file) upload.run(file, (done) => latest.current.onChange({ text: JSON.stringify(done) }));
  };
  return (
    <>
      <Field
        label={<PartLabel {...part} />}
        hint={[shape.description, state || text.fileOwner].filter(Boolean).join(' ')}
        problem={violation && meshText.violation(violation)}
      >
        <input
          type="file"
          accept={stringsIn(shape.rules.media_types).join()}
          disabled={upload.isPending}
          onChange={({ target }) => choose(target.files?.[0])}
        />
      </Field>
      {upload.error && <ErrorNote error={upload.error} />}
    </>
  );
}
