import { AGENT_SKILL_KEYS, agentView, approvalRulesOf, approverOf, traitsOf } from '#contract';
import { type Catalog, deprecationOf, type SkillVersion } from '#mesh-state';
import type { KeyInfo, SkillDescription, SkillSummary } from '#protocol';

export function summaryOf(catalog: Catalog, { contract, fingerprint }: SkillVersion): SkillSummary {
  const { name, version, domain, description, effect, mode } = contract;
  const deprecated = deprecationOf(catalog.release(name), contract);
  return { name, version, domain, description, effect, mode, fingerprint, deprecated };
}

export function descriptionOf(
  catalog: Catalog,
  { contract, fingerprint, files }: SkillVersion,
  key: KeyInfo,
): SkillDescription {
  const { name, version, domain, timeout_ms, idempotent, tags, owner, implementation } = contract;
  const { kind } = implementation;
  const approver = approverOf(contract, key);
  const standard = Object.entries(contract.extra).filter(([each]) =>
    AGENT_SKILL_KEYS.includes(each),
  );
  return {
    ...agentView(contract),
    ...{ version, fingerprint, domain, kind, timeout_ms, idempotent, tags, owner },
    internal: contract.internal,
    approver,
    approvals: approver && approvalRulesOf(contract, key),
    deprecated: deprecationOf(catalog.release(name), contract),
    files: traitsOf(contract).executable ? undefined : files.map(({ path }) => path),
    annotations: kind === 'mcp' ? implementation.annotations : undefined,
    agent_skill: standard.length > 0 ? Object.fromEntries(standard) : undefined,
  };
}
