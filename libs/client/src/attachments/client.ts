import { type Attachment, type AttachmentInfo, unwrap } from '#protocol';
import type { Skillbus } from '../client.js';
import type { Origin } from '../options.js';
import { patiently } from '../delivery/patiently.js';
import {
  type AskMesh,
  type AttachmentReference,
  type Download,
  download,
  idOf,
  type NewAttachment,
  readAll,
  upload,
} from './transfer.js';

/** An attachment belongs to one end user, or to none. Name the same one wherever it is used. */
type Owner = Pick<Origin, 'user' | 'userToken'>;

/** The files of calls. Each method throws a `SkillbusError` if the mesh refuses. */
export class Attachments {
  constructor(private readonly skillbus: Pick<Skillbus, 'send'>) {}

  /**
   * Streams a file to the mesh, and gives the value to put in a skill's input.
   *
   * @example
   * const file = await skillbus.attachments.upload({ name: 'a.pdf', data: createReadStream(path) });
   * await skillbus.invoke('read_invoice', { file });
   */
  upload(file: NewAttachment, owner?: Owner): Promise<Attachment> {
    return upload(this.askFor(owner), file);
  }

  /**
   * Describes a file, and streams its `body`.
   *
   * @example
   * const { name, body } = await skillbus.attachments.download(output.report);
   * await writeFile(name, body);
   */
  download(attachment: AttachmentReference, owner?: Owner): Promise<Download> {
    return download(this.askFor(owner), attachment);
  }

  /** The whole file, in memory. */
  async read(attachment: AttachmentReference, owner?: Owner): Promise<Uint8Array> {
    return readAll(await this.download(attachment, owner));
  }

  get(attachment: AttachmentReference, owner?: Owner): Promise<AttachmentInfo> {
    return this.askFor(owner)('attachments.get', { attachment_id: idOf(attachment) });
  }

  async delete(attachment: AttachmentReference, owner?: Owner): Promise<void> {
    await this.askFor(owner)('attachments.delete', { attachment_id: idOf(attachment) });
  }

  private askFor(owner?: Owner): AskMesh {
    return patiently(async (operation, request) =>
      unwrap(await this.skillbus.send(operation, request, owner)),
    );
  }
}
