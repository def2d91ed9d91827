const utf8 = new TextDecoder();

/** Reads what another part of the mesh sent. Text from outside goes through `parseJson`. */
export function decodeJson(data: Uint8Array): unknown {
  return JSON.parse(utf8.decode(data));
}
