const UUID_V7 = /^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i;

/** A request id is a version 7 UUID, which begins with the time in milliseconds. */
export function timeOfRequest(requestId: string): number | undefined {
  if (!UUID_V7.test(requestId)) return undefined;
  return parseInt(requestId.slice(0, 8) + requestId.slice(9, 13), 16);
}
