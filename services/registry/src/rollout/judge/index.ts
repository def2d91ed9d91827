export { judge } from './judge.js';
export { DEFAULT_HOLD_MS, DEFAULT_WEIGHTS } from './judgement.js';
export type {
  Figures,
  HoldCause,
  JudgeInput,
  Judgement,
  Plan,
  RollbackCause,
  Shortfall,
  VersionFigures,
} from './judgement.js';
