import { canonicalJson, type Json } from '#json';
import { sha256 } from '#service-kit';

/** An input or an output. It may be large, so its text and its hash are each made only once. */
export class Payload {
  #json?: string;
  #hash?: string;

  /** `json` must be what `JSON.stringify` gives for the value, which must never be mutated. */
  constructor(
    readonly value: Json,
    json?: string,
  ) {
    this.#json = json;
  }

  get json(): string {
    return (this.#json ??= JSON.stringify(this.value));
  }

  /** The SHA-256 of its canonical JSON. */
  get hash(): string {
    return (this.#hash ??= sha256(canonicalJson(this.value)));
  }

  /** For the result of masking or defaults. If they changed nothing, that is this same payload. */
  with(value: Json): Payload {
    return value === this.value ? this : new Payload(value);
  }
}
