import type { Contract } from '#contract';
import { type Json, isJsonObject } from '#json';

export interface Guard {
  domain: string;
  skill: string;
}

/** A guard's input: the call that it is to allow or refuse. */
export interface GuardInput {
  skill: string;
  version: string;
  effect: 'read' | 'write';
  /** The name of the caller's key. */
  caller: string;
  user?: string;
  /** Set if the identity provider vouched for `user`, who is otherwise only the caller's claim. */
  user_verified?: true;
  /** With its `sensitive` fields masked. */
  input: Json;
}

/** Every guard must take these. */
export const GUARD_INPUT_FIELDS = [
  'skill',
  'version',
  'effect',
  'caller',
  'user',
  'input',
] satisfies (keyof GuardInput)[];

export function takesField({ input_schema: schema }: Contract, field: keyof GuardInput): boolean {
  if (!isJsonObject(schema) || schema.additionalProperties !== false) return true;
  return isJsonObject(schema.properties) && Object.hasOwn(schema.properties, field);
}

export interface GuardOutput {
  allow: boolean;
  /** Told to a caller that is refused. */
  reason?: string;
}
