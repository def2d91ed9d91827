export const MAX_LINE_BYTES = 2048;
export const MAX_DIAGNOSIS_BYTES = 4096;

/** Mask first: half of a secret would no longer be recognised. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return `${text.slice(0, read)}…`;
}
