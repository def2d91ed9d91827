/** A new key, `sb_<id>_<secret>`, with 192 random bits of secret. */
export function generateKey(): string {
  return `sb_${randomHex(6)}_${randomHex(24)}`;
}

function randomHex(length: number): string {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
