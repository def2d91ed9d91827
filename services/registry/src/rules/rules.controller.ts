import { Controller } from '@nestjs/common';
import { canonicalJson } from '#json';
import { type Actor, AdminTrail, Catalog, isRetired, Operation } from '#mesh-state';
import { type OutputOf, type ParsedRequest, SEARCH_LIMITS, SkillbusError } from '#protocol';
import { CatalogStore } from '../storage/catalog-store.js';
import { readRule } from './read-rule.js';

type Rules = OutputOf<'rules.list'>;

@Controller()
export class RulesController {
  constructor(
    private readonly store: CatalogStore,
    private readonly catalog: Catalog,
    private readonly trail: AdminTrail,
  ) {}

  @Operation('rules.list')
  async list(): Promise<Rules> {
    await this.catalog.confirm();
    return { rules: this.catalog.rules() };
  }

  @Operation('rules.set')
  async set(actor: Actor, request: ParsedRequest<'rules.set'>): Promise<Rules> {
    const others = (await this.list()).rules.filter(({ name }) => name !== request.name);
    if (others.length >= SEARCH_LIMITS.rules) {
      const cause = `There are ${others.length} rules, which is the limit.`;
      throw SkillbusError.of('CONFLICT', `${cause} Remove one first.`);
    }
    const rule = readRule(request, others);
    for (const skill of [request.skill, ...(request.over ?? [])]) this.requireKnown(skill);

    const { changed } = await this.store.change('rule', rule.name, (current) =>
      current && canonicalJson(current) === canonicalJson(rule) ? current : rule,
    );
    const act = { action: 'rules.set', details: { rule } };
    if (changed) await this.trail.record(actor, act);
    return this.list();
  }

  /** Removing one that is not there is no error, so that a lost reply can be asked for again. */
  @Operation('rules.remove')
  async remove(actor: Actor, { name }: ParsedRequest<'rules.remove'>): Promise<Rules> {
    const rule = (await this.list()).rules.find((each) => each.name === name);
    if (rule) {
      await this.store.remove('rule', name);
      await this.trail.record(actor, { action: 'rules.remove', details: { rule } });
    }
    return this.list();
  }

  /** A rule for a misspelt skill would do nothing, and nobody would notice. */
  private requireKnown(name: string): void {
    const release = this.catalog.release(name);
    if (release && !isRetired(release)) return;
    const cure = 'Check the name, or publish the skill first.';
    throw SkillbusError.of('SKILL_NOT_FOUND', `No skill is named ${name}. ${cure}`);
  }
}
