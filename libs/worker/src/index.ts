export { callPath, CallServer } from './call-path.js';
export { Deadline, type StopReason } from './deadline.js';
export { failure } from './failure.js';
export { graceMsOf, LATE_WRITE_GRACE_MS } from './grace.js';
export { maskProcessText } from './masking/call-masker.js';
export { SkillMasks } from './masking/skill-masks.js';
export { type ResolvedSecrets, type Run } from './run.js';
export { ConcurrencyLimiters } from './slots/concurrency-limiters.js';
export type { Party } from './slots/fair-queue.js';
