import { Controller } from '@nestjs/common';
import { approverOf, type Contract, traitsOf } from '#contract';
import { type Actor, AdminTrail, Catalog, mayPublishTo, Operation } from '#mesh-state';
import {
  type OutputOf,
  type ParsedRequest,
  SkillbusError,
  GUARD_INPUT_FIELDS,
  takesField,
} from '#protocol';
import { CatalogStore } from '../storage/catalog-store.js';

@Controller()
export class GuardsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
  ) {}

  @Operation('guards.set')
  async set(
    actor: Actor,
    { domain, skill }: ParsedRequest<'guards.set'>,
  ): Promise<OutputOf<'guards.set'>> {
    await this.catalog.confirm();
    this.requireKnown(domain);
    if (skill !== undefined) this.requireUsableGuard(skill);

    const { changed } = await this.store.change('domain', domain, (current = { name: domain }) =>
      current.guard === skill ? current : { ...current, guard: skill },
    );
    const act = { action: 'guards.set', skill, details: { domain, guard: skill ?? null } };
    if (changed) await this.trail.record(actor, act);
    return this.list(actor);
  }

  @Operation('guards.list')
  async list({ key }: Actor): Promise<OutputOf<'guards.list'>> {
    await this.catalog.confirm();
    const guards = [...this.catalog.domains()]
      .flatMap(({ name, guard }) => (guard ? { domain: name, skill: guard } : []))
      .filter(({ domain }) => mayPublishTo(key, domain))
      .sort((a, b) => a.domain.localeCompare(b.domain));
    return { guards };
  }

  /** A guard on a misspelt domain would leave the real one open. */
  private requireKnown(domain: string): void {
    const known = new Set([...this.catalog.releases()].map((release) => release.domain));
    if (known.has(domain) || this.catalog.domain(domain)) return;
    throw SkillbusError.of(
      'NOT_FOUND',
      `No skill is published in a domain named ${domain}. Publish one first, staged if need be, ` +
        `or choose from: ${[...known].sort().join(', ')}.`,
    );
  }

  private requireUsableGuard(name: string): void {
    const live = this.catalog.offered(name);
    if (!live) {
      const cure = 'Publish and enable the guard first.';
      throw SkillbusError.of('SKILL_NOT_FOUND', `No live skill is named ${name}. ${cure}`);
    }
    const fault = whyCannotGuard(live.contract);
    if (fault) throw SkillbusError.of('CONFLICT', `${name} cannot be a guard: ${fault}`);
  }
}

/** A guard that cannot run refuses every call, so naming one would stop its whole domain. */
function whyCannotGuard(contract: Contract): string | undefined {
  if (!traitsOf(contract).executable) {
    return 'it has only instructions. Give it a handler, or an http block.';
  }
  if (contract.mode === 'job')
    return 'it is a job, and no call can wait for one. Remove its "mode".';
  if (contract.effect === 'write') return 'it writes. Give it "effect: read".';
  if (approverOf(contract)) {
    return 'it needs approval itself. Remove its "risk" and "approval".';
  }
  const missing = GUARD_INPUT_FIELDS.filter((field) => !takesField(contract, field)).join(', ');
  return missing ? `its input_schema refuses ${missing}. List them, or remove it.` : undefined;
}
