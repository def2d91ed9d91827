import { Controller } from '@nestjs/common';
import { compareContracts, type Contract } from '#contract';
import {
  type Actor,
  Catalog,
  mayPublishTo,
  Operation,
  type Release,
  type SkillVersion,
} from '#mesh-state';
import {
  type Inspection,
  type Internals,
  type KeyInfo,
  type ParsedRequest,
  SkillbusError,
} from '#protocol';
import { shapeOf } from '#tool-formats';
import { chooseVersion } from '../skills/choose-version.js';
import { replacementFor } from '../skills/explain-not-found.js';
import { SkillDirectory } from '../skills/skill-directory.js';
import { descriptionOf } from './description.js';
import { linkGraphOf, linksOf, treeFrom } from './links.js';

/** A skill as a person reads it. Its publishers see every version, even while it is disabled. */
@Controller()
export class InspectionController {
  constructor(
    private readonly catalog: Catalog,
    private readonly directory: SkillDirectory,
  ) {}

  @Operation('inspect')
  async inspect({ key }: Actor, request: ParsedRequest<'inspect'>): Promise<Inspection> {
    await this.catalog.refresh();
    const release = this.catalog.release(request.name);
    if (!release || !mayPublishTo(key, release.domain)) {
      const visible = await this.directory.findVisible(key, request.name, request.version);
      return withShapes(descriptionOf(this.catalog, visible, key));
    }
    const chosen = this.find(release, request.version);
    return {
      ...withShapes(descriptionOf(this.catalog, chosen, key)),
      internals: this.internalsOf(key, release, chosen.contract, request.against),
    };
  }

  private find(release: Release, range?: string): SkillVersion {
    const { name, lines } = release;
    const all = Object.values(lines).flatMap(({ versions }) => versions);
    const served = chooseVersion(release, { range, mayPinAny: true })?.version;
    const version = served ?? (range === undefined ? all.at(-1) : undefined);
    const found = version === undefined ? undefined : this.catalog.version(name, version);
    if (found) return found;
    const replacement = replacementFor(this.catalog, release) ?? 'Nothing';
    const cause =
      all.length > 0
        ? `has no such version. It has: ${all.join(', ')}`
        : `is retired. ${replacement} replaces it`;
    throw SkillbusError.of('NOT_FOUND', `${name} ${cause}.`);
  }

  private internalsOf(
    key: KeyInfo,
    release: Release,
    contract: Contract,
    against?: string,
  ): Internals {
    const before = against === undefined ? undefined : this.find(release, against).contract;
    return {
      contract,
      disabled: release.disabled,
      ...this.linksAround(key, contract),
      changes: before && compareContracts(before, contract),
    };
  }

  /** The walk ends at another domain's skill, whose links are its own publishers' to see. */
  private linksAround(key: KeyInfo, contract: Contract): Pick<Internals, 'uses' | 'used_by'> {
    const releases = [...this.catalog.releases()];
    const { uses, usedBy } = linkGraphOf(
      releases.flatMap((each) => this.catalog.contractsInTraffic(each)),
    );
    uses.set(contract.name, linksOf(contract));
    const own = new Set(
      releases.filter(({ domain }) => mayPublishTo(key, domain)).map(({ name }) => name),
    );
    return {
      uses: treeFrom(contract.name, uses, own),
      used_by: treeFrom(contract.name, usedBy, own),
    };
  }
}

function withShapes(skill: Inspection['skill']): Inspection {
  const { input_schema, output_schema } = skill;
  const output = output_schema === undefined ? undefined : shapeOf(output_schema);
  return { skill, input: shapeOf(input_schema), output };
}
