import { Controller } from '@nestjs/common';
import type { JsonObject } from '#json';
import { type Actor, Catalog, Operation } from '#mesh-state';
import type { ParsedRequest, ReleaseStatus } from '#protocol';
import { ReleaseCommands } from '../releases/release-commands.js';
import { deprecate, enable, setDefaultLine } from './edits.js';
import { RetirementService } from './retirement.service.js';

@Controller()
export class LifecycleController {
  constructor(
    private readonly releases: ReleaseCommands,
    private readonly catalog: Catalog,
    private readonly retirement: RetirementService,
  ) {}

  @Operation('enable')
  enable(actor: Actor, { name }: ParsedRequest<'enable'>): Promise<ReleaseStatus> {
    return this.releases.edit(actor, name, { action: 'enable', details: {} }, enable);
  }

  @Operation('disable')
  disable(actor: Actor, { name, reason }: ParsedRequest<'disable'>): Promise<ReleaseStatus> {
    const disabled: JsonObject = reason === undefined ? {} : { reason };
    const action = { action: 'disable', details: disabled };
    return this.releases.edit(actor, name, action, (release) => ({ ...release, disabled }));
  }

  @Operation('rollout.default')
  setDefault(
    actor: Actor,
    { name, line }: ParsedRequest<'rollout.default'>,
  ): Promise<ReleaseStatus> {
    const action = { action: 'rollout.default', details: { line } };
    return this.releases.edit(actor, name, action, (release) => setDefaultLine(release, line));
  }

  @Operation('deprecate')
  deprecate(actor: Actor, request: ParsedRequest<'deprecate'>): Promise<ReleaseStatus> {
    const { name, line, replacement, retire_on } = request;
    const action = {
      action: 'deprecate',
      details: { replacement, retire_on, line: line ?? 'all' },
    };
    return this.releases.edit(actor, name, action, (release) =>
      deprecate(this.catalog, release, request),
    );
  }

  @Operation('retire')
  retire(actor: Actor, request: ParsedRequest<'retire'>): Promise<ReleaseStatus> {
    return this.releases.run(actor, request.name, (release) =>
      this.retirement.retire(actor, release, request),
    );
  }
}
