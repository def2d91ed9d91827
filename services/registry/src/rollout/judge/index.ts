export { judge } from './judge.js';
export type { JudgeInput, Judgement } from './judgement.js';
