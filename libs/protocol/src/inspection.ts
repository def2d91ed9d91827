import type { Change, Contract } from '#contract';
import type { Json, JsonObject } from '#json';
import type { SkillDescription } from './skills.js';

/** A schema as a tree for a table or a form. It has no conditions, so it may admit more than the schema. */
export interface Shape {
  /** Empty when any type will do. */
  types: string[];
  values?: Json[];
  description?: string;
  /** Such as `minimum`, `pattern` and `default`. */
  rules: JsonObject;
  fields: ShapeField[];
  items?: Shape;
  choices: Shape[];
}

export interface ShapeField extends Shape {
  name: string;
  required: boolean;
}

export interface SkillLink {
  name: string;
  via: 'step' | 'undo' | 'fallback' | 'dependency';
  /** That skill's own links. If a skill appears twice, only the shallowest entry has them. */
  further?: SkillLink[];
}

export interface Inspection {
  skill: SkillDescription;
  input: Shape;
  output?: Shape;
  /** For the skill's publishers. */
  internals?: Internals;
}

export interface Internals {
  contract: Contract;
  disabled?: { reason?: string };
  uses: SkillLink[];
  /** Skills with a live version or a canary that uses this one. */
  used_by: SkillLink[];
  changes?: Change[];
}
