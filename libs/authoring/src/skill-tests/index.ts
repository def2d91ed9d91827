export { FAILING_SKILL, withTestSteps } from './changed-steps.js';
export { checkRepeat, checkReply, describeReply, describeUndoing } from './check-reply.js';
export { describeValue, differences } from './differences.js';
export { footprintOf } from './footprint.js';
export { junitXml } from './junit.js';
export { type PlannedCase, Planner } from './planner.js';
export { readCases } from './read-cases.js';
export { bySkill, type CaseResult, countsOf, resultOf } from './results.js';
export type { TestCase } from './test-case.js';
