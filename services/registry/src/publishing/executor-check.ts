import { Injectable, Optional } from '@nestjs/common';
import { DEFAULT_DOMAIN, traitsOf, upstreamOf } from '#contract';
import { decodeJson } from '#json';
import {
  Catalog,
  ExecutorLauncher,
  DeployedVersions,
  type SkillVersion,
  whyCannotUse,
} from '#mesh-state';
import {
  type CannotRunReason,
  checkSubject,
  httpSubject,
  type RunCheck,
  type RunCheckResult,
} from '#protocol';
import { Broker } from '#service-kit';

const REQUEST_OPTIONS = { timeoutMs: 2000 };

/** Asks executors whether a version could run. One that is too busy to answer is taken to say yes. */
@Injectable()
export class ExecutorCheck {
  constructor(
    private readonly broker: Broker,
    private readonly deployed: DeployedVersions,
    private readonly catalog: Catalog,
    @Optional() private readonly executors?: ExecutorLauncher,
  ) {}

  async whyCannotRun(
    version: SkillVersion,
    isDryRun = false,
  ): Promise<CannotRunReason | undefined> {
    const { domain, connection: wanted } = version.contract;
    const { needsExecutor, hasCode } = traitsOf(version.contract);
    if (!needsExecutor) return undefined;
    // An editor makes a dry run at every pause, and a half-typed domain must not get an executor.
    if (!isDryRun || domain === DEFAULT_DOMAIN) await this.executors?.ensure(domain);

    const connection = this.catalog.connection(wanted ?? '');
    const forbidden = wanted && whyCannotUse(connection, version);
    const fault = forbidden ?? (await this.faultIn(version, connection?.hosts));
    if (fault !== undefined) return { cause: 'refused', message: fault };
    if (hasCode) {
      if (await this.deployed.isDeployed(version)) return undefined;
      const message =
        `No executor of the domain ${domain} has its code, and publishing does not deploy it. ` +
        'Deploy its folder to one.';
      return { cause: 'no_code', message };
    }
    if (this.executors || (await this.hasExecutor(domain))) return undefined;
    const message = `The domain ${domain} has no executor. Deploy one, or name a domain that has one.`;
    return { cause: 'no_executor', message };
  }

  private async faultIn(
    { contract, digest, from_folder }: SkillVersion,
    token_hosts?: string[],
  ): Promise<string | undefined> {
    const { name, domain, secrets, variables, implementation } = contract;
    const check: RunCheck = {
      ...{ name, digest, secrets, variables, from_folder, token_hosts },
      ...upstreamOf(implementation),
    };
    const { requester } = this.broker;
    const delivery = await requester.send(
      checkSubject(domain),
      JSON.stringify(check),
      REQUEST_OPTIONS,
    );
    if (delivery.status !== 'answered') return undefined;
    return (decodeJson(delivery.message.data) as RunCheckResult).fault;
  }

  private async hasExecutor(domain: string): Promise<boolean> {
    const { status } = await this.broker.requester.send(httpSubject(domain), '', REQUEST_OPTIONS);
    return status !== 'not_delivered';
  }
}
