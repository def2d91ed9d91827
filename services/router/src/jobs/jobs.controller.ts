import { Controller } from '@nestjs/common';
import { Operation } from '#mesh-state';
import { type OutputOf, SkillbusError } from '#protocol';

@Controller()
export class JobsController {
  @Operation('jobs.list')
  list(): OutputOf<'jobs.list'> {
    return { jobs: [] };
  }

  @Operation('jobs.get')
  get(): never {
    throw SkillbusError.of('NOT_FOUND', 'There is no such job.');
  }

  @Operation('jobs.cancel')
  cancel(): never {
    return this.get();
  }

  @Operation('jobs.settle')
  settle(): never {
    return this.get();
  }
}
