import { Controller } from '@nestjs/common';
import type { Contract } from '#contract';
import { type Actor, Catalog, mayCall, maySee, Operation } from '#mesh-state';
import {
  findHeaderProblem,
  type KeyInfo,
  type ParsedRequest,
  type SearchResult,
  SkillbusError,
} from '#protocol';
import { type Found, search } from '#search';
import type { RequestContext } from '#service-kit';
import { summaryOf } from '../discovery/description.js';
import { type Cosines, Embeddings } from './embeddings.js';
import { GapRecorder } from './gap-recorder.js';
import { SearchableSkills } from './searchable-skills.js';

@Controller()
export class SearchController {
  constructor(
    private readonly catalog: Catalog,
    private readonly skills: SearchableSkills,
    private readonly embeddings: Embeddings,
    private readonly gaps: GapRecorder,
  ) {}

  @Operation('search')
  async search(
    actor: Actor,
    request: ParsedRequest<'search'>,
    { headers }: RequestContext,
  ): Promise<SearchResult> {
    const fault = findHeaderProblem(headers);
    if (fault) throw SkillbusError.of('BAD_REQUEST', fault);
    const result = await this.find(actor.key, request);
    this.gaps.note(actor, headers, request.query, result);
    return result;
  }

  private async find(
    key: KeyInfo,
    { query, limit, domain, explain }: ParsedRequest<'search'>,
  ): Promise<SearchResult> {
    const [cosines] = await Promise.all([this.embeddings.cosinesTo(query), this.catalog.refresh()]);
    const isVisible = (skill: Contract): boolean =>
      (domain === undefined || skill.domain === domain) &&
      mayCall(key, skill) &&
      maySee(key, skill);

    return this.skills.read((index) => {
      let withoutEmbedding = 0;
      const cosineTo: Cosines = (skill) => {
        const cosine = cosines?.(skill);
        if (cosine === undefined) withoutEmbedding++;
        return cosine;
      };
      const options = { limit, isVisible, explain, rules: this.catalog.rules() };
      const found = search(
        index,
        query,
        this.embeddings.isConfigured ? { ...options, cosineTo } : options,
      );
      const result = this.resultOf(found);
      if (domain !== undefined && found.matches.length === 0 && !this.hasAny(isVisible)) {
        result.message = `This key may call no skill of the domain ${domain}. Check its spelling, or leave it out.`;
      }
      return { ...result, degraded: degradationOf(cosines, withoutEmbedding) };
    });
  }

  private hasAny(isVisible: (skill: Contract) => boolean): boolean {
    return [...this.catalog.releases()].some((release) => {
      const version = this.catalog.defaultVersion(release);
      return version !== undefined && isVisible(version.contract);
    });
  }

  private resultOf(found: Found<Contract>): SearchResult {
    const matches = found.matches.flatMap(({ skill, score, explanation }) => {
      const version = this.catalog.version(skill.name, skill.version);
      return version ? { ...summaryOf(this.catalog, version), score, explanation } : [];
    });
    const options = found.options.map(({ name, description }) => ({ name, description }));
    return {
      decision: found.decision,
      message: adviceOn(found),
      matches,
      options: options.length > 0 ? options : undefined,
    };
  }
}

function adviceOn({ decision, matches, options }: Found<Contract>): string {
  switch (decision) {
    case 'match':
      return `${matches[0]?.skill.name ?? ''} fits best. Read its contract, then call it.`;
    case 'clarify':
      return options.length === 1
        ? 'One skill may fit. If its description does not settle it, ask the user whether it is meant.'
        : 'Several skills may fit. If their descriptions do not settle it, ask the user which of the options is meant.';
    case 'none':
      return 'No skill fits. Search once more in other words, or tell the user that you cannot do this.';
  }
}

function degradationOf(cosines: Cosines | undefined, withoutEmbedding: number): string | undefined {
  if (withoutEmbedding === 0) return undefined;
  return cosines
    ? 'Some skills have no embedding yet, and were ranked by their words alone.'
    : 'The embeddings endpoint failed, so skills were ranked by their words alone.';
}
