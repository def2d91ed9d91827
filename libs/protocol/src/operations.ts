import { ADMINISTERING } from './operations/administering.js';
import { CALLING } from './operations/calling.js';
import { IDENTIFYING } from './operations/identifying.js';
import { OBSERVING } from './operations/observing.js';
import { RELEASING } from './operations/releasing.js';

export type { OperationSpec, ServiceName } from './operations/operation.js';

/** Every public operation. NATS subjects, HTTP routes, the client and the reference follow it. */
export const OPERATIONS = {
  ...CALLING,
  ...OBSERVING,
  ...RELEASING,
  ...ADMINISTERING,
  ...IDENTIFYING,
};

export type OperationName = keyof typeof OPERATIONS;

/** `invoke` is addressed with a skill's name and takes that skill's input; the rest are these. */
export type ControlOperation = Exclude<OperationName, 'invoke'>;

type ShapeOf<Name extends OperationName> = NonNullable<(typeof OPERATIONS)[Name]['shape']>;
export type RequestOf<Name extends OperationName> = ShapeOf<Name>['request'];
export type OutputOf<Name extends OperationName> = ShapeOf<Name>['output'];

/** An operation's full name, such as `keys.create` or `invoke.get_order_status`. */
export type Address = ControlOperation | `invoke.${string}`;

export function isControlOperation(name: string): name is ControlOperation {
  return name !== 'invoke' && Object.hasOwn(OPERATIONS, name);
}

export function subjectOf(address: Address): string {
  return `skills.${address}`;
}

export function httpPathOf(address: Address): string {
  return `/v1/${address.split('.').map(encodeURIComponent).join('/')}`;
}

/** Where a client looks for the mesh unless `SKILLBUS_URL` says otherwise. */
export const DEFAULT_URL = 'nats://127.0.0.1:4222';
