// Loaded into the services to show that the checks can fail. The product has no such switch.
import 'reflect-metadata';
import { Mask } from '#masking';
import { ConcurrencyLimiter } from '../../libs/worker/src/slots/concurrency-limiter.js';
import { CancelledCalls } from '../../services/router/src/cancellation/cancelled-calls.js';
import { Deduplicate } from '../../services/router/src/deduplication/deduplicate.stage.js';
import { WriteHistories } from '../../services/router/src/deduplication/write-histories.js';
import { Idempotency } from '../../services/router/src/idempotency/idempotency.stage.js';
import { JobDriver } from '../../services/router/src/jobs/job-driver.js';
import { StepInputs } from '../../services/router/src/pipelines/step-inputs.js';
import { Circuit } from '../../services/router/src/resilience/circuit.js';
import type { Safeguard } from './safeguards.js';

/* eslint-disable @typescript-eslint/unbound-method -- Each is called on its own object again. */
const REMOVALS: Record<Safeguard, () => void> = {
  idempotency() {
    Idempotency.prototype.handle = (call, next) => next(call);
  },
  deduplication() {
    Deduplicate.prototype.handle = (call, next) => next(call);
  },
  cancellation() {
    CancelledCalls.prototype.cancel = () => undefined;
  },
  acknowledgement() {
    WriteHistories.prototype.acknowledge = () => Promise.resolve();
  },
  masking() {
    Mask.prototype.add = () => undefined;
  },
  'fair-slots'() {
    const { enter } = ConcurrencyLimiter.prototype;
    const anyone = { caller: { id: 'anyone', name: 'anyone' } };
    ConcurrencyLimiter.prototype.enter = function ({ deadline }, bytes) {
      return enter.call(this, { ...anyone, deadline }, bytes);
    };
  },
  'fair-breakers'() {
    const { enter } = Circuit.prototype;
    Circuit.prototype.enter = function (_principal, isRetry) {
      return enter.call(this, { caller: 'anyone', user: '' }, isRetry);
    };
  },
  undo() {
    Object.assign(StepInputs.prototype, { undo: () => undefined });
  },
  takeover() {
    const { drive } = JobDriver.prototype;
    JobDriver.prototype.drive = async function (message) {
      if (message.redelivered) message.ack();
      else await drive.call(this, message);
    };
  },
  'step-claims'() {
    const { handle } = Idempotency.prototype;
    Idempotency.prototype.handle = function (call, next) {
      return call.parent ? next(call) : handle.call(this, call, next);
    };
  },
};

REMOVALS[process.env.FAULTS_WITHOUT as Safeguard]();
