import type { Socket } from 'node:net';
import type { Destination } from '#service-kit';

/**
 * Replaces the network for handlers and HTTP skills, as in `skillbus test`. An executor that
 * is given one looks up no name and connects to no upstream. No setting can provide it.
 */
export abstract class NetworkOverride {
  /** A socket that will emit `connect` or `error`. An HTTP skill speaks plain HTTP over it. */
  abstract connect(destination: Destination): Socket;
}
