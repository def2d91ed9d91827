import type { Contract } from './contract.js';
import { traitsOf } from './kinds.js';

const SHOWN = [
  'name',
  'description',
  'instructions',
  'effect',
  'mode',
  'input_schema',
  'output_schema',
  'errors',
  'permissions',
  'requires_user',
  'examples',
  'not_for',
] as const;

/** What an agent is told about a skill. A version's fingerprint covers this and nothing else. */
export type AgentView = Pick<Contract, (typeof SHOWN)[number]>;

/** A skill with nothing to run returns its instructions, so its output schema does not apply. */
export function effectiveOutputSchema(contract: Contract): Contract['output_schema'] {
  return traitsOf(contract).executable ? contract.output_schema : undefined;
}

export function agentView(contract: Contract): AgentView {
  const view = Object.fromEntries(SHOWN.map((name) => [name, contract[name]])) as AgentView;
  return { ...view, output_schema: effectiveOutputSchema(contract) };
}
