import { Inject, Injectable } from '@nestjs/common';
import type { Contract } from '#contract';
import { ENVIRONMENT, type Environment } from '#runtime';

export interface Provided {
  secrets: Record<string, string>;
  variables: Record<string, string>;
  /** The cause and the cure, when something that the skill declares is not set. */
  lack?: string;
}

/** Gives a skill the secrets and variables that it declares, and no others. */
@Injectable()
export class Provisions {
  constructor(@Inject(ENVIRONMENT) private readonly env: Environment) {}

  for(skill: Pick<Contract, 'name' | 'secrets' | 'variables'>): Provided {
    const missing: string[] = [];
    const read = (prefix: string, names: string[]): Record<string, string> => {
      const values: Record<string, string> = {};
      for (const name of names) {
        const value = this.env[prefix + name];
        if (value) values[name] = value;
        else missing.push(prefix + name);
      }
      return values;
    };

    const secrets = read('SKILLBUS_SECRET_', skill.secrets);
    const variables = read('SKILLBUS_VAR_', skill.variables);
    if (missing.length === 0) return { secrets, variables };
    const lack = `${skill.name} cannot run without ${missing.join(', ')}. Set this for its executor.`;
    return { secrets, variables, lack };
  }
}
