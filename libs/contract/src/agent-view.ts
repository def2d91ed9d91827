import type { Contract } from './contract.js';

/** What an agent is told about a skill. A version's fingerprint covers this and nothing else. */
export type AgentView = Pick<
  Contract,
  | 'name'
  | 'description'
  | 'instructions'
  | 'effect'
  | 'input_schema'
  | 'output_schema'
  | 'errors'
  | 'permissions'
  | 'requires_user'
  | 'examples'
  | 'not_for'
>;

/** A schema that waits for an implementation says nothing of the instructions that a call returns. */
export function outputSchemaInForce(contract: Contract): Contract['output_schema'] {
  return contract.implementation.kind === 'instructions' ? undefined : contract.output_schema;
}

export function agentView(contract: Contract): AgentView {
  return {
    name: contract.name,
    description: contract.description,
    instructions: contract.instructions,
    effect: contract.effect,
    input_schema: contract.input_schema,
    output_schema: outputSchemaInForce(contract),
    errors: contract.errors,
    permissions: contract.permissions,
    requires_user: contract.requires_user,
    examples: contract.examples,
    not_for: contract.not_for,
  };
}
