// This is bundled into every handler's host, so it imports only types from the other libraries.
export { mapAhead } from './streams.js';
export { type AskMesh, download, type NewAttachment, readAll, upload } from './transfer.js';
