import { type Attachment, ATTACHMENTS_PATH, type Failure, headersForFetch } from '#protocol';
import { askGateway, outputOf } from './http.js';
import { sessionHeaders } from './session.js';

/** Long enough for the browser to begin saving the file. */
const LINK_LIFE_MS = 60_000;

export function uploadAttachment(file: File, user?: string): Promise<Attachment> {
  const path = `${ATTACHMENTS_PATH}?name=${encodeURIComponent(file.name)}`;
  return askGateway(path, { method: 'POST', headers: headersFor(user), body: file });
}

/** A plain link cannot send the session's token or name the end user. */
export async function saveAttachment(file: Attachment, user?: string): Promise<void> {
  const path = `${ATTACHMENTS_PATH}/${encodeURIComponent(file.attachment_id)}`;
  const response = await fetch(path, { headers: headersFor(user) });
  if (!response.ok) outputOf((await response.json()) as Failure);
  // The address has the console's origin, so its type must be one that no browser shows as a page.
  const blob = new Blob([await response.blob()], { type: 'application/octet-stream' });
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
}

function headersFor(user?: string): Record<string, string> {
  return { ...sessionHeaders(), ...headersForFetch({ user }) };
}
