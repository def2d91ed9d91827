/** A skill asks for more than this executor allows. The message names the cause and the cure. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** As the system says it, since a handler gets this from a socket. */
  readonly code = 'EACCES';
}
