// Loaded into the routers to show that the checks can fail. The product has no such switch.
import 'reflect-metadata';
import { Idempotency } from '../../services/router/src/path/stages/idempotency.js';

Idempotency.prototype.handle = (call, next) => next(call);
