export { Authenticator, requireRoleFor } from './authenticator.js';
export { Acting, type Actor, Operation } from './operation.js';
export { isAdmin, mayPublishTo, maySee, missingPermissions } from './permissions.js';
